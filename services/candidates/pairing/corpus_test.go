package pairing_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/sharedtest"
	"github.com/medrel/medrel/services/candidates/lexicon"
	"github.com/medrel/medrel/services/candidates/pairing"
)

func bc5cdr(t *testing.T, set string) []*medrelv1.Document {
	t.Helper()
	docs, err := formats.ReadFile(sharedtest.Path(t, "data/bc5cdr/CDR_"+set+"Set.PubTator.txt.gz"), formats.ReadOptions{})
	require.NoError(t, err)
	return docs
}

func linkedPairs(response *medrelv1.GenerateResponse) [][2]string {
	var pairs [][2]string
	for _, c := range response.GetCandidates() {
		head, tail := response.GetEntities()[c.GetHead()].GetConceptId(), response.GetEntities()[c.GetTail()].GetConceptId()
		if head != "" && tail != "" {
			pairs = append(pairs, [2]string{head, tail})
		}
	}
	return pairs
}

func TestBC5CDRCandidateCounts(t *testing.T) {
	for set, want := range map[string]int{"Training": 5432, "Development": 5261, "Test": 5405} {
		got := 0
		for _, doc := range bc5cdr(t, set) {
			got += len(linkedPairs(generate(t, request(doc))))
		}
		assert.Equal(t, want, got, set)
	}
}

func TestLinkingTheDevelopmentSetFromTheTrainingSet(t *testing.T) {
	lex, development := lexicon.Learn(bc5cdr(t, "Training")), bc5cdr(t, "Development")
	checkLinking(t, lex, development, 0.51)

	if os.Getenv("LINK_WITH_MESH") == "" {
		return // Indexing MeSH takes long under the race detector.
	}
	files, err := knowledge.Files(sharedtest.Path(t, "data/mesh"), sharedtest.Path(t, "data/ctd/CTD_diseases.tsv.gz"))
	require.NoError(t, err)
	read, err := knowledge.Read(t.Context(), files)
	require.NoError(t, err)
	built, err := read.Build(nil)
	require.NoError(t, err)
	checkLinking(t, lex.With(built.Snapshot), development, 0.78)
}

func checkLinking(t *testing.T, lex *lexicon.Lexicon, docs []*medrelv1.Document, leastReachable float64) {
	t.Helper()
	var withIDs, links, wrong, relations, reachable float64
	for _, doc := range docs {
		gold := generate(t, request(doc)).GetMentions()
		req := request(proto.CloneOf(doc))
		req.Link = true
		for _, m := range req.GetDocument().GetMentions() {
			m.ConceptIds, m.Parts = nil, nil
		}
		got, err := pairing.Generate(cdr(), lex, req)
		require.NoError(t, err)
		for i, m := range got.GetMentions() {
			withIDs += float64(min(1, len(gold[i].GetConceptIds())))
			if len(m.GetConceptIds()) > 0 {
				links++
				if !slices.Equal(m.GetConceptIds(), gold[i].GetConceptIds()) {
					wrong++
				}
			}
		}
		pairs := linkedPairs(got)
		for _, r := range doc.GetRelations() {
			relations++
			if slices.Contains(pairs, [2]string{r.GetHeadId(), r.GetTailId()}) {
				reachable++
			}
		}
	}
	t.Logf("of the mentions with ids, %.3f are linked rightly and %.3f wrongly; %.3f of the relations are reachable", (links-wrong)/withIDs, wrong/withIDs, reachable/relations)
	assert.Greater(t, reachable/relations, leastReachable)
	assert.Less(t, wrong/links, 0.03)
}
