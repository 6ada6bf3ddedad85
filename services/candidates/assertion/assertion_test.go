package assertion_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/pairing"
)

var (
	markup   = regexp.MustCompile(`\{[^}]+\}|\[[^]]+\]`)
	sentence = regexp.MustCompile(`(?s)\S.*?(\.\s|:\n|\n\n|$)`)
)

// marked reads a text whose drugs stand in braces and diseases in brackets.
func marked(source string) *medrelv1.Document {
	doc, read := &medrelv1.Document{}, 0
	length := func() int32 { return int32(utf8.RuneCountInString(doc.GetText())) }
	for _, at := range markup.FindAllStringIndex(source, -1) {
		doc.Text += source[read:at[0]]
		m := &medrelv1.Mention{Start: length(), Type: map[byte]string{'{': "Chemical", '[': "Disease"}[source[at[0]]]}
		doc.Text += source[at[0]+1 : at[1]-1]
		m.End = length()
		doc.Mentions, read = append(doc.Mentions, m), at[1]
	}
	doc.Text += source[read:]
	return doc
}

func taskOf(relation *medrelv1.RelationType) *medrelv1.Task {
	relation.HeadType, relation.TailType = "Chemical", "Disease"
	return &medrelv1.Task{EntityTypes: []string{"Chemical", "Disease"}, MaxDistance: 1024, Relations: []*medrelv1.RelationType{relation}}
}

func generate(t *testing.T, task *medrelv1.Task, doc *medrelv1.Document) *medrelv1.GenerateResponse {
	t.Helper()
	text := doc.GetText()
	req := &medrelv1.GenerateRequest{Document: doc}
	for _, at := range sentence.FindAllStringIndex(text, -1) {
		start := int32(utf8.RuneCountInString(text[:at[0]]))
		req.Sentences = append(req.Sentences, &medrelv1.Span{Start: start, End: start + int32(utf8.RuneCountInString(text[at[0]:at[1]]))})
		req.PieceStarts = append(req.PieceStarts, start)
	}
	response, err := pairing.Generate(task, nil, req)
	require.NoError(t, err)
	return response
}

func assess(t *testing.T, doc *medrelv1.Document) *medrelv1.GenerateResponse {
	t.Helper()
	return generate(t, taskOf(&medrelv1.RelationType{Label: "CID"}), doc)
}

// ofMentions has a letter for each mention: Present, Negated, Hypothetical or Someone else's.
func ofMentions(response *medrelv1.GenerateResponse) (letters string) {
	for _, m := range response.GetMentions() {
		letters += strings.TrimPrefix(m.GetAssertion().String(), "ASSERTION_")[:1]
	}
	return letters
}

// ofPairs names the assertion of each candidate, by drug and then by disease.
func ofPairs(response *medrelv1.GenerateResponse) string {
	var names []string
	for _, c := range response.GetCandidates() {
		names = append(names, strings.TrimPrefix(c.GetAssertion().String(), "RELATION_ASSERTION_"))
	}
	return strings.ReplaceAll(strings.ToLower(strings.Join(names, " ")), "unspecified", "-")
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]string{
		"Denies [fever], night sweats, [chills], and [rash] since starting {dapsone}.": "NNNP",
		"No [fever] but has a [rash].":                                    "NP",
		"No [fever], [rash] from {dapsone} is fading.":                    "NPP",
		"No [vomiting], mild [nausea].":                                   "NP",
		"No change in [tremor]. Not only [thirst].":                       "PP",
		"She doesn’t have [fever] or\n[cough] and takes {dapsone}.":       "NNP",
		"no [fever]\n[rash] from {dapsone}":                               "NPP",
		"Has [cough], [pneumonia] ruled out.":                             "PN",
		"[Sepsis] and [stroke] were ruled out.":                           "NN",
		"[Sepsis] cannot be ruled out.":                                   "P",
		"[Rash]: no. +[nausea], -[vomiting].":                             "NPN",
		"No evidence of {lithium}-induced [goiter].":                      "PN",
		"No [bleeding] on {warfarin}. Not taking {aspirin}.":              "NPN",
		"Not taking {niacin} because of [flushing].":                      "PP",
		"Call if you develop [fever] or [rash]. Has [acne].":              "HHP",
		"Stop {dapsone} if her [rash] worsens.":                           "PP",
		"{Heparin} for [DVT] prophylaxis. Consider starting {warfarin}.":  "PHH",
		"Seek care if you have:\n- [fever]\n- [rash]\n\n[Acne] is worse.": "HHP",
		"Her mother had [lupus] on {hydralazine}, but she has [gout].":    "SSP",
		"Her son took {dapsone}. He developed [anemia]. She has [acne].":  "SSP",
		"Mother reports [fever]. Per his wife, [cough] too.":              "PP",
		"Took his mother's {warfarin} and has [melena].":                  "PP",
		"[Asthma] in a sister.":                                           "S",
		"Family history:\n[Stroke]\n[Gout]\n\n[Rash] from {dapsone}.":     "SSPP",
		"FHx: noncontributory. New [rash] from {dapsone}.":                "PP",
	} {
		assert.Equal(t, want, ofMentions(assess(t, marked(text))), text)
		assert.Equal(t, want, ofMentions(assess(t, marked(strings.ToUpper(text)))), "in capitals: "+text)
	}
}

func TestPairs(t *testing.T) {
	for text, want := range map[string]string{
		"[Rash] 2/2 {dapsone}, treated with {cetirizine}.":                                     "stated indication",
		"{Dapsone} 50 mg for [acne] caused [anemia] and [rash].":                               "indication stated stated",
		"[Rash] after she was started on {dapsone}.":                                           "-",
		"[Rash] resolved after stopping {dapsone}.":                                            "-",
		"[Rash] resolved after {cetirizine}.":                                                  "indication",
		"Has [rash]. She was started on {dapsone} a week ago.":                                 "-",
		"{Heparin} held for [hematuria].":                                                      "-",
		"On {warfarin}, admitted for [melena].":                                                "-",
		"[Rash], possibly from {dapsone}.":                                                     "suspected",
		"New [edema], ?{pregabalin}.":                                                          "suspected",
		"Cannot rule out {dapsone} as the cause of her [anemia].":                              "suspected",
		"[Rash] after {dapsone}, but not caused by it.":                                        "denied",
		"I doubt that the [tremor] is from {lithium}.":                                         "denied",
		"[Hepatitis], not {isoniazid}-related.":                                                "denied",
		"[Anemia] is due to [bleeding] rather than {dapsone}.":                                 "denied denied",
		"[Rash] is due to {dapsone}, not {aspirin}.":                                           "stated denied",
		"[Rash] was blamed on {dapsone}. The drug was not the cause.":                          "denied",
		"[Rash] from {dapsone}. No [rash] with {aspirin}.":                                     "stated negated",
		"{Dapsone} can cause [anemia].":                                                        "hypothetical",
		"Brother had [anemia] from {dapsone}.":                                                 "someone_else",
		"Meds: {dapsone} 50 mg, {aspirin}. Problem list: [anemia].":                            "listed listed",
		"{dapsone} 50 mg daily\n{aspirin}\n\n[anemia]\n[gout]":                                 "listed listed listed listed",
		"Meds: {dapsone}. She has new [anemia].":                                               "-",
		"Allergies: {penicillin} ([hives]), {codeine} ([vomiting]).":                           "stated listed listed stated",
		"In rats, {lithium} caused [tremor]. It did not in controls.":                          "stated",
		"In 80 patients, {lithium} significantly raised risk of [goiter].":                     "-",
		"{Lithium} caused [tremor] in rats, but {lithium} did not cause [tremor] in controls.": "stated",
	} {
		assert.Equal(t, want, ofPairs(assess(t, marked(text))), text)
	}
}

func TestACallersOwnAssertionStands(t *testing.T) {
	doc := marked("No [rash] on {dapsone}, which caused [anemia].")
	doc.Mentions[0].Assertion, doc.Mentions[2].Assertion = medrelv1.Assertion_ASSERTION_PRESENT, medrelv1.Assertion_ASSERTION_SOMEONE_ELSE
	response := assess(t, doc)
	assert.Equal(t, "PPS", ofMentions(response))
	assert.Equal(t, "- someone_else", ofPairs(response))
}

func TestOnlyATaskWithAnAdverseEffectIsAssessed(t *testing.T) {
	doc := marked("No [rash] on {dapsone}.")
	other := generate(t, taskOf(&medrelv1.RelationType{Label: "TREATS"}), doc)
	assert.Equal(t, "UU -", ofMentions(other)+" "+ofPairs(other))
	assert.Equal(t, "negated", ofPairs(generate(t, taskOf(&medrelv1.RelationType{Label: "HARMS", AdverseEffect: true}), doc)))
}

// The texts are cues at random, with mentions that may overlap or cut a word.
func TestTheOrderOfAnyMentionsChangesNothing(t *testing.T) {
	words := strings.Fields("no not denies if due to from for , . : - ( ) ? and or but was ruled out mother her meds allergies it the drug 肝 n't")
	words = append(words, "who", "has", "stopped", "again", "until", "given", "before starting", "we report", "patients")
	words = append(words, "\n", "\r", "\n\n", "\u200b")
	random := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		doc := &medrelv1.Document{Text: "a"}
		for range random.IntN(30) {
			doc.Text += " " + words[random.IntN(len(words))]
		}
		text := []rune(doc.GetText())
		for range 6 {
			start := random.IntN(len(text))
			if end := min(len(text), start+1+random.IntN(6)); strings.TrimSpace(string(text[start:end])) != "" {
				doc.Mentions = append(doc.Mentions, &medrelv1.Mention{Start: int32(start), End: int32(end), Type: []string{"Chemical", "Disease", "Gene"}[random.IntN(3)]})
			}
		}
		doc.Mentions = append(doc.Mentions, &medrelv1.Mention{End: 1, Type: "Disease"})
		want := assess(t, doc)
		random.Shuffle(len(doc.GetMentions()), func(i, j int) { doc.Mentions[i], doc.Mentions[j] = doc.GetMentions()[j], doc.GetMentions()[i] })
		require.True(t, proto.Equal(want, assess(t, doc)), doc.GetText())
	}
}
