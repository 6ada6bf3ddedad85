package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

const knowledgeSamples = "../../internal/knowledge/testdata/sources"

func TestKnowledge(t *testing.T) {
	// Three of tiny's features become knowledge, so that its probabilities depend on that.
	reader := filepath.Join(t.TempDir(), "reader")
	require.NoError(t, edited(t, exportTiny(t), func(m *medrelv1.Manifest, _ map[string][]byte) {
		copy(m.GetFeatures(), []string{"knowledge/ctd_marker/imported", "knowledge/ctd_marker/pair", "knowledge/ctd_marker/articles"})
		m.CorpusArticles = []uint32{11}
	}).WriteDir(t.Context(), reader))
	u := newUser(t, t.TempDir()).with("MEDREL_MODEL=reader")
	u.ok("", "model", "import", "reader", reader)
	u = u.with("MEDREL_SERVER=" + startCluster(u).gateway.Listen)
	importCTD := func(articles string) string {
		path := filepath.Join(t.TempDir(), "ctd.tsv")
		require.NoError(t, os.WriteFile(path, []byte("ChemicalID\tDiseaseID\tPubMedIDs\nC000001\tD000001\t"+articles+"\nC000002\tD000002\t1\n"), 0o600))
		printed := strings.Fields(u.ok("", "knowledge", "import", path))
		return printed[len(printed)-1]
	}
	const article = "12|t|Lithium caused tremor.\n12|a|\n12\t0\t7\tLithium\tChemical\tC000001\n12\t15\t21\ttremor\tDisease\tD000001\n"
	everyPair := []string{"--threshold", "0"}
	type answer struct {
		snapshot    string
		probability float32
	}
	answerOf := func(r *medrelv1.ExtractResponse) answer {
		return answer{r.GetKnowledgeVersion()[:min(12, len(r.GetKnowledgeVersion()))], r.GetRelations()[0].GetProbability()}
	}
	ask := func(args ...string) answer { return answerOf(u.extract(article, slices.Concat(everyPair, args)...)[0]) }

	without := ask()
	assert.Empty(t, without.snapshot)
	ownOnly := importCTD("11|12")
	unknown, leaked := ask(), ask("--keep-articles")
	assert.Equal(t, ownOnly, unknown.snapshot)
	assert.NotEqual(t, unknown.probability, leaked.probability)

	cited := importCTD("13|14")
	assert.Equal(t, answer{cited, leaked.probability}, ask(), "two other articles count as the corpus's and the document's own did")
	assert.Equal(t, unknown, ask("--knowledge", ownOnly))
	assert.Regexp(t, cited+" +yes ", u.ok("", "knowledge", "list"))

	create := slices.Concat(everyPair, []string{"--request-id", "pinned"})
	job := u.submit(article, create...)
	u.ok("", "knowledge", "use", "none")
	assert.Equal(t, without, ask())
	assert.Equal(t, job, u.submit(article, create...))
	assert.Equal(t, answer{cited, leaked.probability}, answerOf(responses(t, u.ok("", "job", "results", job))[0]))

	u.ok("", "knowledge", "delete", cited)
	assert.Contains(t, u.fails(article, "extract", "--knowledge", cited), "unknown knowledge snapshot")
	asset := u.ok("", "asset", "upload", "knowledge", knowledgeSamples)
	assert.Contains(t, u.ok("", "knowledge", "import", strings.TrimSpace(asset)), "mesh-supplementary")
}

func TestKnowledgeIsImportedBeforeSetUp(t *testing.T) {
	u := newUser(t, t.TempDir()).with("MEDREL_ONNXRUNTIME=")
	assert.Regexp(t, `medi +3 +2 +2 +MEDI.csv +Nothing, really`, u.ok("", "knowledge", "import", knowledgeSamples))
}
