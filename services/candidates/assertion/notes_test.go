package assertion_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func checkPairs(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		assert.Equal(t, want, ofPairs(assess(t, marked(text))), text)
		assert.Equal(t, want, ofPairs(assess(t, marked(strings.ToUpper(text)))), "in capitals: "+text)
	}
}

func TestWordsOfResearchDoNotMakeANoteAPaper(t *testing.T) {
	const rest = " {Ibuprofen} for [back pain]."
	for _, opening := range []string{
		"Pain significantly better. Iron studies normal.",
		"Sat 95% RA, P = 88.",
		"Has two dogs, attends groups. Mechanism of injury: fall.",
		"Patients wife is here. Patients labs reviewed.",
		"Lives with 3 women. Says mice were in the flat.",
		"CONCLUSIONS: Compared with prior studies, EF is significantly lower.",
		"Enrolled in a randomized trial, placebo vs study drug.",
		"She had a case of shingles last year, and her iron studies were significantly better when she was last seen in the clinic by one of her own physicians across town.",
		"Impression: these findings are significantly better than in all of the earlier studies that were done at the other site in the spring and in the autumn of last year.",
	} {
		checkPairs(t, map[string]string{opening + rest: "indication"})
	}
	checkPairs(t, map[string]string{
		"We report the results in 80 patients." + rest: "-",
		"The incidence was significantly higher in the older of the two groups, as it had been in all of the earlier studies that were done with the same dose and schedule." + rest: "-",
	})
}

func TestWhoseDiseaseItIs(t *testing.T) {
	const paper = "We report a case of a woman who fell ill abroad, much as others have in the literature of the last twenty years or so. "
	checkPairs(t, map[string]string{
		"Pain significantly better. Iron studies normal. Her mother had a [rash] from {amoxicillin}.": "someone_else",
		paper + "She took {dapsone}, which can cause [anemia]. Her mother had [lupus].":               "suspected someone_else",
		paper + "The mother had [lupus] from {hydralazine}.":                                          "stated",
		"Her daughter drove her in after a [rash] due to {dapsone}.":                                  "stated",
		"Son had to take him to the ER for [hypoglycemia] from {glipizide}.":                          "stated",
		"Her daughter took her to the clinic for [rash] due to {dapsone}.":                            "stated",
		"Daughter has been managing her [constipation] from {oxycodone}.":                             "stated",
		"Parents very anxious about the [rash] from {amoxicillin}.":                                   "stated",
		"At her son's wedding had [syncope] from {tamsulosin}.":                                       "stated",
		"34 yo mother with [rash] from {dapsone}.":                                                    "stated",
		"His wife says he has a [cough] from {lisinopril}.":                                           "stated",
		"His wife says she has a [cough] from {lisinopril}.":                                          "someone_else",
		"Lives with her sister, who has [neuropathy] from {paclitaxel}.":                              "someone_else",
		"A woman whose father had [myopathy] from {simvastatin}.":                                     "someone_else",
		"Mother broke out in [hives] from {penicillin}.":                                              "someone_else",
		"Her mother, age 62, had [cough] from {ramipril}.":                                            "someone_else",
		"Brother was found to have [hemolysis] after {primaquine}.":                                   "someone_else",
		"Sister had to stop {lisinopril} because of [cough].":                                         "someone_else",
		"Newborn with [spina bifida]. Mother took {valproate} in pregnancy.":                          "-",
	})
}

func TestADiseaseThatEndsWithTheDrugDidOccur(t *testing.T) {
	checkPairs(t, map[string]string{
		"{Dapsone} was stopped and [rash] did not develop again.":                  "-",
		"No further [epistaxis] since {clopidogrel} was discontinued.":             "-",
		"{Lisinopril} d/c'd. No recurrence of [angioedema].":                       "-",
		"Off {metformin}, no more [nausea] or [diarrhea].":                         "- -",
		"{Heparin} held, no further [hematuria], no [fever].":                      "- negated",
		"Had [myalgia] last month. No [myalgia] since stopping {atorvastatin}.":    "-",
		"Never had [hives] until she took {amoxicillin}.":                          "-",
		"No further [seizures] on {levetiracetam}.":                                "negated",
		"{Dapsone} was stopped, then restarted, and [rash] did not develop again.": "negated",
		"Stopped {warfarin}. No [bleeding] for more than a year.":                  "negated",
	})
}

func TestCliniciansWording(t *testing.T) {
	checkPairs(t, map[string]string{
		"Presented to ED for [rash] after {amoxicillin}.":                    "-",
		"Go to the ER for [swelling] while on {lisinopril}.":                 "hypothetical",
		"Stop {lamotrigine} and call right away for any [rash].":             "hypothetical",
		"R/B/A of {clozapine} d/w pt incl [agranulocytosis], [myocarditis].": "hypothetical hypothetical",
		"{Prednisone} may raise sugars and cause [insomnia].":                "hypothetical",
		"Ø [nausea] on {oxycodone}.":                                         "negated",
		"No s/e from {sertraline} such as [nausea].":                         "negated",
		"[Bleeding] has not been an issue on {rivaroxaban}.":                 "negated",
		"No [fevers], no [chills], [diarrhea] x3 days after {clindamycin}.":  "negated negated -",
		"No appetite and [nausea] since starting {semaglutide}.":             "-",
		"Did not take {metformin} today because it gives her [diarrhea].":    "stated",
		"[Confusion] cleared after {cimetidine} was taken away.":             "-",
		"[Rash] predates {allopurinol}.":                                     "denied",
		"[Tremor] was present before {lithium} was started.":                 "denied",
		"[Rash], had it before with {amoxicillin}.":                          "-",
		"[Cough] persisted off {lisinopril}, so not drug related.":           "denied",
		"{Apixaban} for new-onset [atrial fibrillation].":                    "indication",
		"{Dapsone} stopped for new-onset [rash].":                            "-",
		"[UTI] -> {nitrofurantoin} x5d":                                      "indication",
		"[Edema] worse, increase {furosemide} to 80.":                        "indication",
		"{Naloxone} given with resolution of [apnea].":                       "indication",
		"{Lorazepam} 2 mg IV given and the [seizure] stopped.":               "indication",
		"PMHx significant for [asthma]. Current meds include {topiramate}.":  "listed",
	})
}
