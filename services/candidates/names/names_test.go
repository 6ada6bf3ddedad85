package names_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/names"
)

// resolveLast returns the full name of the last mention. Mentions stand in «».
func resolveLast(marked string) string {
	var text string
	var mentions []*medrelv1.Mention
	for piece := range strings.SplitSeq(marked, "«") {
		if name, rest, ok := strings.Cut(piece, "»"); ok {
			start := int32(utf8.RuneCountInString(text))
			mentions = append(mentions, &medrelv1.Mention{Start: start, End: start + int32(utf8.RuneCountInString(name)), Text: name})
			piece = name + rest
		}
		text += piece
	}
	return names.Resolve([]rune(text), mentions)[len(mentions)-1].Full
}

func TestResolve(t *testing.T) {
	for marked, want := range map[string]string{
		"💊 after a myocardial infarction (MI), «MI»":                       "myocardial infarction",
		"«MI» first. Then myocardial infarction [MI; n = 3]":               "myocardial infarction",
		"MI (myocardial infarction) and two «MIs»":                         "myocardial infarction",
		"myocardial infarction (MI) and «acute MI»":                        "acute myocardial infarction",
		"«acute renal failure» («RF»)":                                     "acute renal failure",
		"N-acetyl «cysteine» («NAC»)":                                      "N-acetyl cysteine",
		"multiple sclerosis (MS), «MS», mitral stenosis (MS)":              "multiple sclerosis",
		"multiple sclerosis (MS), mitral stenosis (MS), «MS»":              "mitral stenosis",
		"myasthenia gravis (MG) and «Mg»":                                  "Mg",
		"cisplatin («CDDP»)":                                               "CDDP",
		"It was mild. Infarction («MI»)":                                   "MI",
		"many of those who were seen by us later had an infarction («MI»)": "MI",
		"(«MI»":    "MI",
		"«MI» ()(": "MI",
	} {
		assert.Equal(t, want, resolveLast(marked), marked)
	}
}
