package sentences

import "strings"

// abbreviation says what may follow a shortened word within its sentence.
type abbreviation int

const (
	leading      abbreviation = iota + 1 // anything: "vs. Placebo"
	beforeNumber                         // a number: "No. 4", but "She said no. Then"
	modifier                             // a name, after a word such as "with": "with inj. Lasix"
	trailing                             // anything but a capital: "5 mg. daily"
)

var abbreviations = func() map[string]abbreviation {
	kinds := map[string]abbreviation{}
	for kind, words := range map[abbreviation]string{
		leading: "dr drs mr mrs ms prof st mt vs e.g eg i.e cf viz approx appr incl excl esp fig figs eq eqs",
		beforeNumber: "no nos nr ref refs vol pp ca ch sect suppl ext rm " +
			"jan feb mar apr jun jul aug sep sept oct nov dec",
		modifier: "inj tab tabs cap caps syr susp oint sol soln amp inf pt pts dept univ hosp lt rt bilat " +
			"staph strep var subsp resp max",
		trailing: "al etc sp spp inc ltd co corp jr sr mg mcg ug µg μg gm kg ml cc cm mm oz lb lbs wt ht " +
			"sec min mins hr hrs wk wks mo mos yr yrs yo temp conc avg sq cu abd hx dx tx sx neg pos ie",
	} {
		for word := range strings.FieldsSeq(words) {
			kinds[word] = kind
		}
	}
	return kinds
}()

var (
	// diagnoses are leading abbreviations that in capitals name a finding, such as multiple sclerosis.
	diagnoses = setOf("ms mr dr st mt vs cf eg")

	openers = setOf(`a an the this these those there it its he she his her they their we our you patient patients
		in on at after before during however although thus therefore then no all both each when while if since
		because but here of for with to by as results methods conclusion conclusions`)

	// shoutedOpeners are the openers that in capitals are no acronym.
	shoutedOpeners = setOf("THE THIS THESE THERE SHE THEY PATIENT HOWEVER")

	// connectives do not end a sentence or a line of a list.
	connectives = setOf(`an the of with without by to for from in on at as after before during and or but than that which
		is are was were be been has have had received receiving started including between caused induced developed`)

	// lettered things are told apart by a letter, as in "hepatitis B".
	lettered = setOf("vitamin hepatitis group type class grade stage factor protein influenza cyclosporin cyclosporine amphotericin mitomycin")

	// species follow the initial of a genus, even in capitals.
	species = setOf(`coli aureus pylori difficile diff albicans pneumoniae aeruginosa influenzae tuberculosis
		faecalis faecium epidermidis pyogenes falciparum vivax jirovecii carinii fragilis mirabilis avium`)

	romanNumbers = map[string]int{"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6, "vii": 7, "viii": 8, "ix": 9, "x": 10}
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
