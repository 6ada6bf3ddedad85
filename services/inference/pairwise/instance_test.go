package pairwise

import (
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func TestInstance(t *testing.T) {
	const cls, sep = -1, -2
	for name, c := range map[string]struct {
		mentions           bool
		pieces, head, tail int32
		want               []int32
		cut                bool
	}{
		"a short text, padded":       {false, 4, 1, 3, []int32{cls, 1, 3, sep, 0, 1, 2, 3, sep, 0, 0}, false},
		"concepts: the text's start": {false, 20, 12, 14, []int32{cls, 12, 14, sep, 0, 1, 2, 3, 4, 5, sep}, true},
		"concepts in a long text":    {false, 99, 70, 72, []int32{cls, 70, 72, sep, 68, 69, 70, 71, 72, 73, sep}, true},
		"mentions: around both":      {true, 20, 19, 16, []int32{cls, 19, 16, sep, 14, 15, 16, 17, 18, 19, sep}, false},
		"mentions far apart":         {true, 20, 15, 2, []int32{cls, 15, 2, sep, 1, 2, 3, 14, 15, 16, sep}, true},
	} {
		pieces := &medrelv1.Pieces{}
		for i := range c.pieces {
			pieces.Ids, pieces.Starts, pieces.Ends = append(pieces.Ids, i), append(pieces.Starts, i), append(pieces.Ends, i+1)
		}
		model := &medrelv1.Manifest{
			Task:    &medrelv1.Task{RelatesMentions: c.mentions, MaxDistance: 50},
			Encoder: &medrelv1.Encoder{Window: 11, ClsId: cls, SepId: sep},
		}
		got := NewInstance(model, pieces, []*medrelv1.Mention{{Start: c.head, End: c.head + 1}, {Start: c.tail, End: c.tail + 1}},
			&medrelv1.Candidate{HeadMentions: []int32{0}, TailMentions: []int32{1}})
		assert.Equal(t, c.want, got.IDs, name)
		assert.Equal(t, c.cut, got.Cut, name)
		assert.Equal(t, []int32{0, 0, 0, 0, 1}, got.Segments[:5], name)
		assert.Equal(t, c.pieces > 4, got.Mask[10] == 1, name)
	}
}
