package document

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func TestANameIsTaggedTheSameWayThroughout(t *testing.T) {
	// Each piece is a word, with the probability that it begins a mention.
	starts := func(links bool, ids []int32, chances ...float64) (found []int32) {
		task := &medrelv1.Task{EntityTypes: []string{"Chemical"}, RelatesMentions: links}
		r := &Reading{model: &medrelv1.Manifest{Task: task}, pieces: &medrelv1.Pieces{Ids: ids}, Tags: Matrix{Width: TagCount(task)}}
		for i, p := range chances {
			r.pieces.Starts, r.pieces.Ends = append(r.pieces.Starts, int32(i)), append(r.pieces.Ends, int32(i+1))
			r.pieces.Continues = append(r.pieces.Continues, false)
			r.Tags.Data = append(r.Tags.Data, float32(math.Log(1-p)), float32(math.Log(p)), -20)
		}
		for _, m := range r.Mentions() {
			found = append(found, m.GetStart())
		}
		return found
	}
	assert.Equal(t, []int32{0, 2}, starts(false, []int32{7, 8, 7}, 0.9, 0.3, 0.3), "a missed place is tagged")
	assert.Empty(t, starts(false, []int32{7, 7, 7}, 0.6, 0.1, 0.1), "a stray one is dropped")
	assert.Equal(t, []int32{0}, starts(true, []int32{7, 8, 7}, 0.9, 0.3, 0.3), "events stand alone")
}
