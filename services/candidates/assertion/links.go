package assertion

import (
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// link is what the words around a list of drugs and a list of diseases say of them.
type link struct {
	says medrelv1.RelationAssertion
	// at is its place in the text, in tokens.
	at int
}

const (
	// joined is a link such as "after", which names no cause and rules none out.
	joined     = medrelv1.RelationAssertion_RELATION_ASSERTION_UNSPECIFIED
	stated     = medrelv1.RelationAssertion_RELATION_ASSERTION_STATED
	suspected  = medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED
	denied     = medrelv1.RelationAssertion_RELATION_ASSERTION_DENIED
	indication = medrelv1.RelationAssertion_RELATION_ASSERTION_INDICATION
	listed     = medrelv1.RelationAssertion_RELATION_ASSERTION_LISTED
	// unlinked is the answer where the words say nothing.
	unlinked medrelv1.RelationAssertion = -1
)

const (
	// window is the most tokens that are read on each side of a list.
	window = 16
	// nearby is the most tokens from a word to one that it governs.
	nearby = 5
)

// list is a run of mentions of one kind, as in "A 5 mg, B and C". The end is exclusive.
type list struct{ id, start, end, sentence int }

// linker reads a text from left to right, and relates each list to the last of the other kind.
type linker struct {
	text  tokens
	links map[[2]int]link // by the ids of the drugs and the diseases
	drugs list
	// diseases has the last list and, in "A due to B", the one before it.
	diseases [2]list
	// blamed is the last drugs that were given as a cause, and their diseases.
	blamed [2]list
}

func findLinks(text tokens) map[[2]int]link {
	l := &linker{text: text, links: map[[2]int]link{}}
	sentence := 0
	for i := 0; i < len(text); {
		if text[i].opens {
			sentence++
		}
		here := list{id: i + 1, start: i, end: i + 1, sentence: sentence}
		switch t := &text[i]; {
		case t.is(drug):
			here.end = text.markList(here)
			l.readDrugs(here)
		case t.is(disease):
			here.end = text.markList(here)
			l.readDiseases(here)
		case l.drugs.near(here) && (t.is(theDrug) || t.word == "it" && text.at(i-1).is(caused)):
			here.id = l.drugs.id
			l.readDrugs(here)
		case l.blamed[0].near(here) && l.blamed[1].id == l.diseases[0].id && text.retracts(i):
			l.add(list{id: l.blamed[0].id, start: i}, l.blamed[1], denied)
		}
		i = here.end
	}
	return l.links
}

// retracts is true of the last words of "but this is unlikely" and "but I doubt it".
func (ts tokens) retracts(i int) bool {
	if ts[i].is(doubts) && slices.Contains([]string{"it", "this", "so"}, ts.at(i+1).word) {
		i++
	} else if ts[i].word != "unlikely" {
		return false
	}
	return i+1 == len(ts) || ts[i+1].opens || ts[i+1].is(mark|separator)
}

// near is true if a list lies in the sentence of a later one, or in the one before.
func (a list) near(later list) bool { return a.id != 0 && later.sentence-a.sentence <= 1 }

// markList gives its id to the mentions of the list that starts at a token, and returns its end.
func (ts tokens) markList(l list) (end int) {
	first := &ts[l.start]
	joinedBy, others := "", 0
	for i := l.start; i < len(ts) && (i == l.start || !ts[i].opens) && others <= 2; i++ {
		switch t := &ts[i]; {
		case t.is(first.roles):
			// In "from A, B given", B has a clause of its own.
			if t.assertion != first.assertion || joinedBy == "" && others > 0 ||
				joinedBy == "," && ts.at(i+1).is(gives|stops|verb|outcome|purpose) || joinedBy == "and" && ts.at(i+1).word == "was" {
				return end
			}
			t.list, end, joinedBy, others = l.id, i+1, "", 0
		case t.is(separator):
			joinedBy, others = t.word, 0
		case t.is(dose) || t.word == "-" || t.word == ".":
		case t.roles&^(owner|definite|affirms) == 0 && !strings.HasSuffix(t.word, "ed"):
			others++
		default:
			return end
		}
	}
	return end
}

// before returns the tokens from the last mention up to a place, within its sentence.
func (ts tokens) before(at int) tokens {
	start := at
	for start > max(0, at-window) && !ts[start].opens && !ts[start-1].is(mention) {
		start--
	}
	return ts[start:at]
}

// after returns the tokens from a place up to the next mention, within its clause.
func (ts tokens) after(at int) tokens {
	end := at
	for end < min(len(ts), at+window) && !ts[end].opens && !ts[end].is(mention|turn|theDrug) {
		end++
	}
	return ts[at:end]
}

// last returns the index of the last token with a role, or -1.
func (ts tokens) last(r role) int {
	i := len(ts) - 1
	for i >= 0 && !ts[i].is(r) {
		i--
	}
	return i
}

func (ts tokens) hasComma() bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.word == "," || t.is(turn) })
}

// governing returns the place of the last cue with a role, if the mention after the tokens can be its object.
func (ts tokens) governing(r role) (at int, ok bool) {
	at = ts.last(r)
	rest := ts[at+1:]
	return at, at >= 0 && len(rest) <= nearby && !rest.hasComma() && !rest.has(verb|pronoun|treats|orders|gives|negates)
}

func (l *linker) add(drugs, diseases list, says medrelv1.RelationAssertion) {
	key := [2]int{drugs.id, diseases.id}
	if _, known := l.links[key]; diseases.id != 0 && says != unlinked && (!known || says != joined) {
		l.links[key] = link{says, max(drugs.start, diseases.start)}
	}
	if says == stated || says == suspected {
		l.blamed = [2]list{drugs, diseases}
	}
}

func (l *linker) readDrugs(here list) {
	l.drugs = here
	subject := l.diseases[0]
	if !subject.near(here) {
		return
	}
	says := l.diseaseThenDrug(subject, here)
	// As in "amoxicillin is not the cause": no disease follows, so the last one is meant.
	tail := l.text.after(here.end)
	next := l.text.at(here.end + len(tail))
	if cue := tail.last(causes); cue >= 0 && (!next.is(disease) || next.opens || tail[cue:].hasComma()) && !tail[:cue].hasComma() && !tail[cue].is(supposes|negates) {
		says = l.verdict(here.end+cue, here.start, here.end+cue+1)
		if lead := l.text.before(here.start); lead[max(0, len(lead)-2):].has(denies) { // "not amoxicillin-related"
			says = denied
		}
	}
	l.add(here, subject, says)
	if says == denied || says == indication {
		l.add(here, l.diseases[1], says)
	}
	if says == denied && l.blamed[0].id == here.id {
		l.add(here, l.blamed[1], says)
	}
}

func (l *linker) readDiseases(here list) {
	if l.drugs.id != 0 && l.drugs.sentence == here.sentence {
		l.add(l.drugs, here, l.drugThenDisease(l.drugs, here))
	}
	var effect list
	if _, ok := l.text.before(here.start).governing(caused); ok && l.diseases[0].sentence == here.sentence {
		effect = l.diseases[0]
	}
	l.diseases = [2]list{here, effect}
}

func (l *linker) diseaseThenDrug(diseases, drugs list) medrelv1.RelationAssertion {
	words, tail := l.text.before(drugs.start), l.text.after(drugs.end)
	offset, together := drugs.start-len(words), diseases.sentence == drugs.sentence
	from := offset
	if together {
		from = diseases.start
	}
	cue, named := words.governing(caused)
	_, guessed := words.governing(hedges)
	lead := words.at(len(words) - 1)
	switch {
	case named && (words.at(cue-1).is(outcome) || l.text.at(diseases.start-1).word == "relief"):
		return indication
	case named:
		return l.verdict(offset+cue, from, drugs.end)
	case together && (lead.is(contrast) || lead.word == "not") && (l.diseases[1].id != 0 || l.text.after(diseases.end).has(caused)):
		return denied
	case together && l.text.before(diseases.start).has(between):
		return l.verdict(offset, from, drugs.end)
	case together && cue >= 0 && !words[cue:].hasComma() && !words[cue:].has(treats|orders|gives), words.has(stops) || tail[:min(len(tail), nearby)].has(stops):
		return joined
	case words.followed() && together, guessed, l.text.at(drugs.start-1).word == "?":
		if l.hedged(from, drugs.end) {
			return suspected
		}
		return joined
	case words.followed(), tail.has(earlier), tail.has(purpose) && l.text.at(drugs.end+len(tail)).is(disease):
	case words.has(treats|orders) && !words.has(earlier), together && offset == diseases.end && isRemedy(words, tail),
		l.blamed[1].id == diseases.id && (!together || words.hasComma()) && words.has(gives) && !words.has(earlier):
		return indication
	}
	return unlinked
}

// isRemedy reads the words between a disease and a drug, and those after the drug.
func isRemedy(words, tail tokens) bool {
	return words.has(outcome) || words.has(gives) && !words.has(earlier) || tail.has(gives) && words.hasComma() ||
		len(words) == 1 && words[0].is(mark) && tail.at(0).is(dose) // "nausea: ondansetron 4 mg"
}

// followed is true if the words from a disease to a drug put the drug first: "began
// after" and "after he was given" do, "improved after" and "was started on" do not.
func (ts tokens) followed() bool {
	at := slices.IndexFunc(ts, func(t token) bool { return t.is(timing) && !t.is(verb) && t.word != "then" && t.word != "subsequently" })
	return at >= 0 && !ts[:at].has(outcome|treats|orders) && (ts[at].word != "with" || !ts[:at].has(gives))
}

func (l *linker) drugThenDisease(drugs, diseases list) medrelv1.RelationAssertion {
	words := l.text.before(diseases.start)
	offset := diseases.start - len(words)
	lead := l.text.before(drugs.start)
	stopped := words.has(stops) || lead[max(0, len(lead)-2):].has(stops)
	adjacent := offset == drugs.end
	if cue, ok := words.governing(causes); ok {
		return l.verdict(offset+cue, drugs.start, diseases.end)
	}
	if cue, ok := words.governing(caused | purpose); ok && adjacent {
		switch reason := &words[cue]; {
		case stopped && reason.word == "for", stopped && reason.is(caused):
			return joined
		case reason.is(purpose) && !words.at(cue+1).is(dose) && !words[cue+1:].has(timing|separator|mark), reason.is(caused) && (words.has(gives) || lead.has(gives|orders|takes)):
			return indication
		}
	}
	switch section := l.text[drugs.start].section; {
	case lead.has(between):
		return l.verdict(offset, drugs.start, diseases.end)
	case !adjacent || words.has(turn):
	case section&allergies != 0 && !words.hasComma():
		return stated
	case section&medications != 0 && words.isBare() && !words.hasComma():
		return indication
	case len(words) == 0 && l.hedged(drugs.start, diseases.end):
		return suspected
	case len(words) == 0, words.has(timing | negates):
		return joined
	}
	return unlinked
}

// verdict says whether the cause that a cue names, between two places, is stated, suspected or denied.
func (l *linker) verdict(cue, from, to int) medrelv1.RelationAssertion {
	lead := l.text.before(cue)
	if at := lead.last(denies); l.text[cue].is(denies) || at >= 0 && len(lead)-at <= nearby+1 && !lead[at:].hasComma() && !lead[at+1:].has(separator) || l.clause(from, cue).has(doubts) {
		return denied
	}
	if l.hedged(from, to) {
		return suspected
	}
	return stated
}

// clause returns the tokens between two places, with those of their clause that lead up to them.
func (l *linker) clause(from, to int) tokens {
	from = max(from, to-2*window)
	lead := l.text.before(from)
	return l.text[from-len(lead)+lead.last(turn|separator)+1 : to]
}

func (l *linker) hedged(from, to int) bool {
	tail := l.text.after(to)
	if comma := slices.IndexFunc(tail, func(t token) bool { return t.is(separator) }); comma >= 0 {
		tail = tail[:comma]
	}
	// The splitter ends a sentence at the "?" of "rash, ? from amoxicillin".
	queried := l.text.at(from-1).word == "?" && l.text.at(from).is(caused|drug)
	return queried || l.clause(from, to).has(hedges) || tail[:min(len(tail), nearby)].has(hedges)
}
