package rpcnn

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// layoutOf lays out a text whose words are its bytes, in sentences of 5.
func layoutOf(text string, window int32, spans ...[2]int32) (*Layout, []int32) {
	words, step := &medrelv1.Pieces{}, &medrelv1.RelateStep{}
	for i := range int32(len(text)) {
		words.Ids, words.Starts, words.Ends = append(words.Ids, int32(text[i])), append(words.Starts, i), append(words.Ends, i+1)
		if i%5 == 0 {
			step.Sentences = append(step.Sentences, &medrelv1.Span{Start: i, End: i + 5})
		}
	}
	for _, span := range spans {
		step.Mentions = append(step.Mentions, &medrelv1.Mention{Start: span[0], End: span[1]})
	}
	model := &medrelv1.Manifest{Encoder: &medrelv1.Encoder{Window: window}, Switches: &medrelv1.Switches{Piecewise: true, Recurrent: true}}
	return NewLayout(model, words, step), words.GetIds()
}

func TestAnInstanceIsItsSentencesWithMarkersInThreePieces(t *testing.T) {
	for want, c := range map[string]struct {
		window     int32
		head, tail [2]int32
		cut        bool
	}{
		"f(g)|h<i>|j":           {20, [2]int32{6, 7}, [2]int32{8, 9}, false},
		"a<bc>|defghijk(l)|mno": {20, [2]int32{11, 12}, [2]int32{1, 3}, false},
		"<f>|(ghij)":            {20, [2]int32{6, 10}, [2]int32{5, 6}, false},
		"f(g<h>|i)|j":           {20, [2]int32{6, 9}, [2]int32{7, 8}, false},
		"f(g)|hq<r>|s":          {6, [2]int32{6, 7}, [2]int32{17, 18}, true},
	} {
		l, ids := layoutOf("abcdefghijklmnopqrst", c.window, c.head, c.tail)
		instances, cut := l.Instances(&medrelv1.Candidate{HeadMentions: []int32{0}, TailMentions: []int32{1}})
		assert.Equal(t, c.cut, cut, want)
		var b Batch
		b.Add(l, ids, instances[0])
		var got strings.Builder
		for i, gram := range b.Gram {
			if i > 0 && b.Piece[i] != b.Piece[i-1] {
				got.WriteByte('|')
			}
			id := b.Grams[gram*GramWords+1]
			assert.Equal(t, id == headOpens, b.FromHead[i] == Reach, want)
			assert.Equal(t, id == tailOpens, b.FromTail[i] == Reach, want)
			if id <= tailCloses {
				id = int32("_()<>"[id])
			}
			got.WriteRune(id)
		}
		assert.Equal(t, want, got.String())
	}
}

func TestInstancesGoFromTheLongestContextToTheShortest(t *testing.T) {
	l, _ := layoutOf("abcdefghij", 20, [2]int32{0, 1}, [2]int32{3, 4}, [2]int32{8, 9}, [2]int32{9, 10})
	instances, cut := l.Instances(&medrelv1.Candidate{HeadMentions: []int32{0, 0, 2, 2}, TailMentions: []int32{1, 3, 1, 3}})
	assert.Equal(t, []Instance{{0, 3}, {2, 1}, {0, 1}, {2, 3}}, instances)
	assert.False(t, cut)

	many := &medrelv1.Candidate{HeadMentions: make([]int32, mostInstances+1), TailMentions: make([]int32, mostInstances+1)}
	instances, cut = l.Instances(many)
	assert.Len(t, instances, mostInstances)
	assert.True(t, cut)
}
