package spelling_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/medrel/medrel/internal/spelling"
)

func TestKeyJoinsSpellings(t *testing.T) {
	for a, b := range map[string]string{
		"Renal\r\n  Failure": "renal-failure", "SEIZURES": "seizure", "neuropathies": "neuropathy", "rashes": "rash",
		"thromboses": "thrombosis", "overdoses": "overdose", "tics": "tic", "NSAIDs": "NSAID", "MIs": "MI",
		"oedema": "edema", "tumours": "tumor", "leucopaenia": "leukopenia", "Parkinson’s\ndisease": "Parkinson disease",
		"Guillain-Barré": "Guillain Barre", "β-carotene": "beta carotene", "Taxol®": "taxol", "Lasix™": "Lasix",
		"ﬁbro\u00adsis": "fibrosis", "５‐ＦＵ": "5-FU",
	} {
		assert.Equal(t, spelling.Key(b), spelling.Key(a), a)
	}
}

func TestKeyKeepsThingsApart(t *testing.T) {
	for a, b := range map[string]string{
		"ARDS": "ARD", "hepatitis B": "hepatitis C", "hypertension": "hypotension", "CD4+": "CD4",
		"1,2-diol": "12-diol", "肝炎": "肺炎", "ガン": "カン", "?": "!",
	} {
		assert.NotEqual(t, spelling.Key(b), spelling.Key(a), a)
	}
}
