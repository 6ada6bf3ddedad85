package pairing_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/lexicon"
	"github.com/medrel/medrel/services/candidates/pairing"
)

const examples = 300

// wordLength counts the space too. All words are of one length, so that an
// offset tells its piece.
const wordLength = 4

var tasks = rapid.Custom(func(t *rapid.T) *medrelv1.Task {
	task := &medrelv1.Task{EntityTypes: []string{"A", "B"}, MaxDistance: rapid.Int32Range(1, 6).Draw(t, "distance")}
	types := rapid.SampledFrom(task.GetEntityTypes())
	for range rapid.IntRange(1, 3).Draw(t, "relations") {
		task.Relations = append(task.Relations, &medrelv1.RelationType{
			HeadType: types.Draw(t, "head"), TailType: types.Draw(t, "tail"), Symmetric: rapid.Bool().Draw(t, "symmetric"),
		})
	}
	return task
})

// requests have mentions that overlap, repeat, and cut words.
var requests = rapid.Custom(func(t *rapid.T) *medrelv1.GenerateRequest {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"abc", "bcd", "ab.", "(AB", "B),", "肝炎é"}), 4, 24).Draw(t, "words")
	doc := &medrelv1.Document{Text: strings.Join(words, " "), Mentions: []*medrelv1.Mention{{End: 3, Type: "A"}}}
	for range rapid.IntRange(4, 24).Draw(t, "mentions") {
		first := rapid.IntRange(0, len(words)-1).Draw(t, "first")
		last := rapid.IntRange(first, min(first+4, len(words)-1)).Draw(t, "last")
		m := &medrelv1.Mention{
			Start: int32(first*wordLength + rapid.IntRange(0, 1).Draw(t, "cut")), End: int32(last*wordLength + 3),
			Type:        rapid.SampledFrom([]string{"A", "B", "b", "X"}).Draw(t, "type"),
			ConceptIds:  rapid.SliceOfN(rapid.SampledFrom([]string{"1", "2", "MESH:2", "3", "-1"}), 0, 3).Draw(t, "ids"),
			Assertion:   medrelv1.Assertion(rapid.Int32Range(0, 2).Draw(t, "assertion")),
			Probability: rapid.Ptr(rapid.Float32Range(0, 1), true).Draw(t, "probability"),
		}
		if n := len(m.GetConceptIds()); rapid.Bool().Draw(t, "has parts") {
			m.Parts = rapid.SliceOfN(rapid.SampledFrom(words), n, n).Draw(t, "parts")
		}
		doc.Mentions = append(doc.Mentions, m)
	}
	req := request(doc)
	req.Link = rapid.Bool().Draw(t, "link")
	return req
})

func TestOrderDoesNotMatterAndInputIsKept(t *testing.T) {
	for seed := range examples {
		task, req := tasks.Example(seed), requests.Example(seed)
		lex := lexicon.Learn([]*medrelv1.Document{req.GetDocument()})
		other := proto.CloneOf(req)
		want, err := pairing.Generate(task, lex, req)
		require.NoError(t, err)
		require.True(t, proto.Equal(other, req), "seed %d changed its input", seed)

		other.Document.Mentions = rapid.Permutation(other.GetDocument().GetMentions()).Example(seed)
		for _, m := range other.GetDocument().GetMentions() {
			slices.Reverse(m.GetConceptIds())
			slices.Reverse(m.GetParts())
		}
		got, err := pairing.Generate(task, lex, other)
		require.NoError(t, err)
		require.True(t, proto.Equal(want, got), "seed %d", seed)
	}
}

func TestPairsAreThoseOfBruteForce(t *testing.T) {
	for seed := range examples {
		task := tasks.Example(seed)
		response, err := pairing.Generate(task, lexicon.Learn(nil), requests.Example(seed))
		require.NoError(t, err)
		var got [][4]int32
		for _, c := range response.GetCandidates() {
			for i, head := range c.GetHeadMentions() {
				got = append(got, [4]int32{c.GetHead(), c.GetTail(), head, c.GetTailMentions()[i]})
			}
			require.True(t, slices.Min(c.GetFeatures()) >= 0 && slices.Max(c.GetFeatures()) <= 1, "seed %d", seed)
		}
		require.Equal(t, bruteForce(task, response), got, "seed %d", seed)
	}
}

func bruteForce(task *medrelv1.Task, doc *medrelv1.GenerateResponse) [][4]int32 {
	between := func(a, b int32) int32 {
		return doc.GetMentions()[b].GetStart()/wordLength - doc.GetMentions()[a].GetEnd()/wordLength - 1
	}
	var pairs [][4]int32
	for h, head := range doc.GetEntities() {
		for t, tail := range doc.GetEntities() {
			if h == t || !slices.ContainsFunc(task.GetRelations(), func(r *medrelv1.RelationType) bool {
				mirrored := r.GetSymmetric() && head.GetType() == tail.GetType() && h > t
				return r.GetHeadType() == head.GetType() && r.GetTailType() == tail.GetType() && !mirrored
			}) {
				continue
			}
			for _, a := range head.GetMentions() {
				for _, b := range tail.GetMentions() {
					if max(between(a, b), between(b, a)) <= task.GetMaxDistance() {
						pairs = append(pairs, [4]int32{int32(h), int32(t), a, b})
					}
				}
			}
		}
	}
	return pairs
}
