package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/trainertest"
)

func TestEvaluateTakesItsScoreApart(t *testing.T) {
	u := trainedUser(t)
	var evaluated struct {
		Given struct {
			Pairs                                   float64
			Relations, All, Within, Across, Sampled map[string]float64
		}
	}
	require.NoError(t, json.Unmarshal([]byte(u.ok("", "evaluate", filepath.Join(scratch, "development.txt"), "--entities", "given", "--json")), &evaluated))
	given := evaluated.Given
	require.NotEmpty(t, given.Relations)
	assert.Subset(t, given.All, given.Relations, "the scorer and the analysis count alike")
	assert.Equal(t, []float64{16, 16, 16, 0, 16}, []float64{given.Pairs, given.All["pairs"], given.Within["pairs"], given.Across["pairs"], given.Sampled["pairs"]})
	assert.InDelta(t, 2.0/3, given.Sampled["alwaysYesF1"], 1e-9)
}

func TestThePageIsItsOwnersAlone(t *testing.T) {
	u, folder := trainedUser(t), t.TempDir()
	corpus, page := filepath.Join(folder, "corpus.txt"), filepath.Join(folder, "report.html")
	text := trainertest.Corpus(2, 3) + "x|t|Aspirin caused <b>rash.\nx\t0\t7\tAspirin\tChemical\tC1\nx\tCID\tC1\tD9\n"
	require.NoError(t, os.WriteFile(corpus, []byte(text), 0o600))
	require.NoError(t, os.WriteFile(page, []byte("old"), 0o644))

	assert.Contains(t, u.ok("", "evaluate", corpus, "--html", page), "within a sentence")
	written, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)<h2>Gold entities.*<mark class="head">Aspirin</mark> caused &lt;b&gt;rash.*<h2>Raw text`, string(written))
	info, err := os.Stat(page)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	assert.Contains(t, u.fails("", "evaluate", corpus, "--html", corpus), "is the corpus")
	assert.Contains(t, u.fails("", "evaluate", corpus, "--html", folder), "not a plain file")
}
