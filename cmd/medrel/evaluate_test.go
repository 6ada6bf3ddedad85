package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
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

func TestEvaluateLeavesOutTheArticlesOfItsCorpus(t *testing.T) {
	t.Parallel()
	u, folder := newUser(t, t.TempDir()).with("MEDREL_MODEL=reader"), t.TempDir()
	reader, ctd, corpus := filepath.Join(folder, "reader"), filepath.Join(folder, "ctd.tsv"), filepath.Join(folder, "corpus.txt")
	require.NoError(t, edited(t, exportTiny(t), func(m *medrelv1.Manifest, _ map[string][]byte) {
		copy(m.GetFeatures(), []string{"knowledge/ctd_marker/pair", "knowledge/ctd_marker/articles"})
	}).WriteDir(t.Context(), reader))
	// Only another article of the corpus knows the pair.
	require.NoError(t, os.WriteFile(ctd, []byte("ChemicalID\tDiseaseID\tPubMedIDs\nC000001\tD000001\t13\n"), 0o600))
	text := "12|t|Lithium caused tremor.\n12\t0\t7\tLithium\tChemical\tC000001\n12\t15\t21\ttremor\tDisease\tD000001\n\n13|t|The patient went home.\n"
	require.NoError(t, os.WriteFile(corpus, []byte(text), 0o600))
	u.ok("", "model", "import", "reader", reader)
	u.ok("", "knowledge", "import", ctd)

	type result struct {
		KnowledgeVersion string
		KeepArticles     bool
		Calibration      struct{ ExpectedError float64 }
	}
	evaluate := func(flags ...string) result {
		var evaluated struct{ Given result }
		require.NoError(t, json.Unmarshal([]byte(u.ok("", append([]string{"evaluate", corpus, "--entities", "given", "--json"}, flags...)...)), &evaluated))
		return evaluated.Given
	}
	free, leaked := evaluate("--except", "13"), evaluate("--keep-articles")
	assert.Len(t, free.KnowledgeVersion, 64)
	assert.Equal(t, []bool{false, true}, []bool{free.KeepArticles, leaked.KeepArticles})
	assert.NotEqual(t, free.Calibration, leaked.Calibration)
}

func TestWhatIsHeldBackIsACandidateAndIsNotReported(t *testing.T) {
	corpus := filepath.Join(t.TempDir(), "corpus.txt")
	text := "x|t|Call if aspirin caused rash.\nx\t8\t15\taspirin\tChemical\tC1\nx\t23\t27\trash\tDisease\tD1\nx\tCID\tC1\tD1\n"
	require.NoError(t, os.WriteFile(corpus, []byte(text), 0o600))
	assert.Regexp(t, `(?s): 1 candidate pairs\n.*relations( +0.0000){3} +0 +0 +1\n.*Held back by the wording: 1, of which the corpus states 1\n`,
		trainedUser(t).ok("", "evaluate", corpus, "--entities", "given"))
}
