package pairing_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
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
	lex := lexicon.Learn(bc5cdr(t, "Training"))
	var links, wrong, relations, reachable float64
	for _, doc := range bc5cdr(t, "Development") {
		gold := generate(t, request(doc)).GetMentions()
		req := request(proto.CloneOf(doc))
		req.Link = true
		for _, m := range req.GetDocument().GetMentions() {
			m.ConceptIds, m.Parts = nil, nil
		}
		got, err := pairing.Generate(cdr(), lex, req)
		require.NoError(t, err)
		for i, m := range got.GetMentions() {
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
	t.Logf("%v of %v relations are linked at both ends; %v of %v links are wrong", reachable, relations, wrong, links)
	assert.Greater(t, reachable/relations, 0.46)
	assert.Less(t, wrong/links, 0.02)
}
