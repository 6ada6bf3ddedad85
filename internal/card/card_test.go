package card_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/card"
	"github.com/medrel/medrel/internal/knowledge"
)

const caution = "not validated for clinical decisions"

func of(t *testing.T, manifest *medrelv1.Manifest, stored string) string {
	t.Helper()
	text, err := card.Of(manifest, []byte(stored))
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(text, caution))
	return text
}

func TestAManifestAloneGivesACard(t *testing.T) {
	text := of(t, &medrelv1.Manifest{
		Recipe:      "name: ward\ndata: {train: [ward_a.txt, b.txt], development: [c.txt]}\n",
		Scores:      map[string]float64{"epoch": 3, "relation_f1": 0.5, "ward test set/given/relations": 0.25},
		Credits:     []string{"Ward 7"},
		Calibration: &medrelv1.Calibration{Slope: 0.5, Intercept: -1},
	}, "")
	for _, want := range []string{
		"# ward\n", "trained on ward_a.txt, b.txt. Its development data is c.txt.\n", "| relation | 0.500 |", "| ward test set | given/relations | 0.250 |",
		"- Ward 7\n", "slope 0.5, intercept -1", "reads no knowledge base",
	} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, text, "3.000")
	assert.NotContains(t, text, "private")
}

func TestACardNamesTheKnowledgeThatItsModelReads(t *testing.T) {
	text := of(t, &medrelv1.Manifest{Features: append(knowledge.FeatureNames(), "same_sentence"), Recipe: "knowledge: {keep_articles: true}"}, "")
	assert.Regexp(t, "imported knowledge.*: .*ctd_marker.*sider_effect", text)
	assert.NotContains(t, text, "same_sentence")
	assert.Contains(t, text, "not leak-free")
	assert.Contains(t, text, "not calibrated")
}

func TestAStoredCardIsKept(t *testing.T) {
	written := of(t, &medrelv1.Manifest{Recipe: "not: [yaml"}, "")
	assert.Equal(t, written, of(t, &medrelv1.Manifest{}, written))
	assert.True(t, strings.HasSuffix(of(t, &medrelv1.Manifest{}, "# Older\xff\n"), "\n# Older\n"))
}

func TestAManifestsWordsAreNotMarkup(t *testing.T) {
	text := of(t, &medrelv1.Manifest{Credits: []string{"__a_b__ <img> [c](d) *e* | `f`\n# g"}}, "")
	assert.Contains(t, text, "- \\_\\_a_b\\_\\_ \\<img> \\[c\\](d) \\*e\\* \\| \\`f\\` # g\n")
}
