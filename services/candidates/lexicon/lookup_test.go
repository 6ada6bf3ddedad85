package lexicon_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/services/candidates/lexicon"
)

func learn(entityType string, ids map[string]string) *lexicon.Lexicon {
	doc := &medrelv1.Document{}
	for name, id := range ids {
		doc.Mentions = append(doc.Mentions, &medrelv1.Mention{Text: name, Type: entityType, ConceptIds: []string{id}})
	}
	return lexicon.Learn([]*medrelv1.Document{doc})
}

func assertLinks(t *testing.T, lex *lexicon.Lexicon, entityType string, want map[string]string) {
	t.Helper()
	for name, ids := range want {
		assert.Equal(t, ids, strings.Join(lex.Lookup(entityType, name), "|"), name)
	}
}

func TestDiseasesAreLinkedByParaphrase(t *testing.T) {
	assertLinks(t, learn("Disease", map[string]string{
		"kidney diseases": "K", "liver failure": "LF", "kidney failure": "KF", "cardiotoxicity": "CT", "dyskinesia": "DK", "disease": "D",
		"cleft lip": "CL", "cleft palate": "CP", "hepatitis": "H", "Hodgkin lymphoma": "HL", "hypertension": "HT", "thrombocytopenia": "T",
	}), "Disease", map[string]string{
		"renal damage": "K", "nephropathy": "K", "hepatic insufficiency": "LF", "dyskinetic": "DK", "cardiac toxicity": "CT",
		"severe bilateral renal injuries": "K", "nephrotoxicity": "K", "hypertensive episodes": "HT",
		"renal and hepatic failure": "KF|LF", "cleft lip and palate": "CL|CP", "hepatitis, nephropathy and/or dyskinesia": "DK|H|K",
		"thrombocytpoenia": "T", "thrombocytpenia": "T",
		"heart disease": "", "severe disorder": "", "hepatitis B": "", "non-Hodgkin lymphoma": "", "pulmonary hypertension": "", "hypotensive": "",
	})
}

func TestAChemicalIsNotTakenForOneThatLooksLikeIt(t *testing.T) {
	assertLinks(t, learn("Chemical", map[string]string{"apomorphine": "A", "methenamine": "M", "ethanolamine": "E", "prednisone": "P"}), "Chemical", map[string]string{
		"apomophine": "A", "Apomorphine HCl": "A", "apomorphine and prednisone": "A|P",
		"mephenamine": "", "methanolamine": "", "prednisolone": "", "morphine": "",
	})
}

func TestImportedNamesFillInWhereIDsAreMeSHs(t *testing.T) {
	files, err := knowledge.Files("../../../internal/knowledge/testdata/sources")
	require.NoError(t, err)
	read, err := knowledge.Read(t.Context(), files)
	require.NoError(t, err)
	built, err := read.Build(nil)
	require.NoError(t, err)

	lex := learn("Disease", map[string]string{"tremor": "D000001"})
	assertLinks(t, lex.With(built.Snapshot), "Disease", map[string]string{
		"tremors": "D000001", "acute renal failure": "D058186", "nephropathy": "D007674", "exemplary nephropathy": "C900005", "lithium": "",
	})
	assert.Nil(t, lex.Lookup("Disease", "nephropathy"))
	assert.Nil(t, learn("Disease", map[string]string{"tremor": "26079004"}).With(built.Snapshot).Lookup("Disease", "nephropathy"))
}
