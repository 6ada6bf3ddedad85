package lexicon_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/lexicon"
)

func corpus() []*medrelv1.Document {
	var docs []*medrelv1.Document
	for _, row := range [][3]string{
		{"tremor", "T2"},
		{"tremor", "MESH:T2"},
		{"tremor", "T1"},
		{"rash", "R2"},
		{"rash", "R1"},
		{"malaise", "-1"},
		{"renal and liver failure", "F2|F1", "renal failure|liver failure"},
		{"MG", "M1"},
		{"hypertension", "H1"},
		{"left to right shunt", "S1"},
		{"type 1 stage 2", "Y1"},
		{"stimulant", "A1"},
		{"stimulants", "A2"},
		{"an \"odd\"\tname", "O\t1"},
	} {
		docs = append(docs, &medrelv1.Document{Text: row[0], Mentions: []*medrelv1.Mention{
			{End: int32(len(row[0])), Type: "Disease", ConceptIds: []string{row[1]}, Parts: strings.Split(row[2], "|")},
		}})
	}
	return docs
}

func TestLookupBeforeAndAfterStoring(t *testing.T) {
	learned := lexicon.Learn(corpus())
	stored, err := lexicon.Parse(learned.Marshal())
	require.NoError(t, err)
	assert.Equal(t, learned.Marshal(), stored.Marshal())
	for _, lex := range []*lexicon.Lexicon{learned, stored} {
		for name, want := range map[string]string{
			"Tremors": "T2", "rash": "R1", "renal and liver failure": "F1|F2", "renal failure": "F2", "failure of the liver": "F1",
			"hyper-\ntension": "H1", "MG": "M1", "stimulant": "A1", "stimulants": "A2", "an odd name": "O\t1",
			"malaise": "", "Mg": "", "right to left shunt": "", "type 2 stage 1": "", "failure": "", "hypotension": "", "": "",
		} {
			assert.Equal(t, want, strings.Join(lex.Lookup("disease", name), "|"), name)
		}
		assert.Nil(t, lex.Lookup("Chemical", "tremor"))
	}
}

func TestDocumentOrderDoesNotMatter(t *testing.T) {
	reversed := corpus()
	slices.Reverse(reversed)
	assert.Equal(t, lexicon.Learn(corpus()).Marshal(), lexicon.Learn(reversed).Marshal())
}

func TestStoredFormatStaysReadable(t *testing.T) {
	lex, err := lexicon.Parse([]byte("medrel lexicon 1\n\"disease\"\t\"Tremors\"\t\"D1|D2\"\t3\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{"D1", "D2"}, lex.Lookup("Disease", "tremor"))
}

func TestParseNamesTheBadLine(t *testing.T) {
	_, err := lexicon.Parse(nil)
	require.ErrorContains(t, err, "does not begin")
	for _, line := range []string{`"a" "b" "c"`, `"a" b "c" 1`, `"a" "b" "c" 0`, `"a" "b" "" 1`} {
		_, err := lexicon.Parse([]byte("medrel lexicon 1\n" + strings.ReplaceAll(line, " ", "\t")))
		assert.ErrorContains(t, err, "line 2", line)
	}
}
