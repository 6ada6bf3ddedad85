package compare_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/services/scorer/compare"
)

// answers has a document for each letter, which is its one answer.
func answers(letters string) (documents []*medrelv1.Document) {
	for i, letter := range letters {
		documents = append(documents, &medrelv1.Document{
			Id: strconv.Itoa(i), Relations: []*medrelv1.ConceptRelation{{Type: "CID", HeadId: "C", TailId: string(letter)}},
		})
	}
	return documents
}

// request has "y" for every right answer.
func request(a, b string) *medrelv1.CompareSystemsRequest {
	return &medrelv1.CompareSystemsRequest{Gold: answers(strings.Repeat("y", len(a))), A: answers(a), B: answers(b)}
}

func run(t *testing.T, req *medrelv1.CompareSystemsRequest) *medrelv1.CompareSystemsResponse {
	t.Helper()
	reply, err := compare.Systems(t.Context(), req)
	require.NoError(t, err)
	return reply
}

func TestIntervalsAreThoseOfTheBinomial(t *testing.T) {
	// B is right on A's 50 documents of 100 and on 10 more. Paired, that is far from
	// chance, although the two systems' own intervals overlap.
	got := run(t, request(strings.Repeat("yyyyynnnnn", 10), strings.Repeat("yyyyyynnnn", 10)))
	assert.InDeltaSlice(t, []float64{0.40, 0.50, 0.60}, []float64{got.GetA().GetLow(), got.GetA().GetValue(), got.GetA().GetHigh()}, 0.011)
	d := got.GetDifference()
	assert.InDeltaSlice(t, []float64{0.05, 0.10, 0.16}, []float64{d.GetLow(), d.GetValue(), d.GetHigh()}, 0.011)
	assert.InDelta(t, 2.0/1024, got.GetPValue(), 0.0015)
	assert.True(t, got.GetSignificant())
}

func TestChanceIsNotSignificant(t *testing.T) {
	for systems, p := range map[[2]string]float64{{"ynyn", "ynyn"}: 1, {"ynyn", "nyny"}: 1, {"n", "y"}: 1, {"nnn", "yyy"}: 0.25} {
		got := run(t, request(systems[0], systems[1]))
		assert.InDelta(t, p, got.GetPValue(), 0.02, systems)
		assert.False(t, got.GetSignificant(), systems)
	}
}

func TestOnlyTheSeedChangesTheReply(t *testing.T) {
	req := request("ynynynnnyn", "yyynyyynyy")
	first := run(t, req)
	slices.Reverse(req.GetGold())
	assert.True(t, proto.Equal(first, run(t, req)))
	req.Seed = 7
	assert.False(t, proto.Equal(first, run(t, req)))
}

func TestGoldWithNothingToCountIsRefused(t *testing.T) {
	req := request("y", "n")
	req.Measure = &medrelv1.CompareSystemsRequest_Tlink{Tlink: &medrelv1.TlinkOptions{}}
	_, err := compare.Systems(t.Context(), req)
	require.ErrorIs(t, err, fault.InvalidRequest)
}
