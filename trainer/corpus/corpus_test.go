package corpus_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
	"github.com/medrel/medrel/trainer/corpus"
)

func TestBroaderCandidatesAreRightOnceUnlinkedOnesAreLeftOut(t *testing.T) {
	tokenizer, err := wordpiece.New([]byte("[UNK]\n"), wordpiece.Options{})
	require.NoError(t, err)
	source := &medrelv1.Document{Text: "lithium: woe, acute renal failure, renal failure"}
	for _, m := range [][]string{{"Chemical", "lithium", "L"}, {"Disease", "woe"}, {"Disease", "acute renal failure", "A"}, {"Disease", "renal failure", "R"}} {
		start := strings.LastIndex(source.GetText(), m[1])
		source.Mentions = append(source.Mentions, &medrelv1.Mention{Type: m[0], Start: int32(start), End: int32(start + len(m[1])), ConceptIds: m[2:]})
	}
	d, err := corpus.Prepare(&medrelv1.Task{
		EntityTypes: []string{"Chemical", "Disease"}, MaxDistance: 64,
		Relations: []*medrelv1.RelationType{{Label: "CID", HeadType: "Chemical", TailType: "Disease"}},
	}, tokenizer, source)
	require.NoError(t, err)
	require.Len(t, d.Step.GetCandidates(), 2)
	assert.Equal(t, []int32{1}, d.Step.GetCandidates()[0].GetBroader())
}
