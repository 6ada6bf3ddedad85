package learner

import (
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/trainer/corpus"
)

// Each piece and each candidate weighs the same in the loss, whatever the size
// of its document. These weights make an abstract's two sums about their means.
const (
	pieceWeight     = 1.0 / 300
	candidateWeight = 1.0 / 10
)

// exampleTensors returns learnGraph's inputs, but for the noise.
func (l *Learner) exampleTensors(e *corpus.Example, random *rand.Rand) []*tensors.Tensor {
	masked := l.maskMentions(e, random)
	windows := make([][]int32, len(e.Windows))
	for w, window := range e.Windows {
		windows[w] = window.IDs(masked, l.manifest.GetEncoder())
	}
	ids, mask, length := l.windowTensors(windows...)
	rows := len(windows) * length

	var pieces []int32 // Each piece's row in the encoder's output.
	for w, window := range e.Windows {
		for piece := window.Own.Start; piece < window.Own.End; piece++ {
			pieces = append(pieces, int32(w*length+window.Position(piece)))
		}
	}
	tags := document.NewMatrix(rows, document.TagCount(l.manifest.GetTask()))
	for i, tag := range e.Tags {
		tags.Row(i)[tag] = float32(pieceWeight * l.recipe.Training.MentionWeight)
	}
	return append([]*tensors.Tensor{ids, mask, padded(pieces, rows, 1), paddedRows(tags, rows)}, l.relationTensors(e, random)...)
}

// maskMentions hides some mentions behind [MASK], so that the network learns
// from their context too, and not only from names that it has seen.
func (l *Learner) maskMentions(e *corpus.Example, random *rand.Rand) []int32 {
	ids := slices.Clone(e.Document.Pieces.GetIds())
	for _, mention := range e.Document.Step.GetMentions() {
		if random.Float64() < l.recipe.Training.MaskMentions {
			span := document.PiecesOf(e.Document.Pieces, mention.GetStart(), mention.GetEnd())
			copy(ids[span.Start:span.End], slices.Repeat([]int32{l.maskID}, span.Len()))
		}
	}
	return ids
}

// relationTensors returns network.RelationLoss's members, gold and weights, then the pairs.
func (l *Learner) relationTensors(e *corpus.Example, random *rand.Rand) []*tensors.Tensor {
	var firsts []int // Where each candidate's pairs begin.
	var related []bool
	for i, pair := range e.Pairs {
		if i == 0 || pair.Candidate != e.Pairs[i-1].Candidate {
			firsts, related = append(firsts, i), append(related, e.Document.Related(pair.Candidate))
		}
	}
	firsts = append(firsts, len(e.Pairs))
	ratio := l.recipe.Training.NegativeRatio
	kept := pairing.SampleNegatives(related, ratio, random.Uint64())

	pairs, rows := batchTensors(e.Layout.Batch(e.Pairs, e.Own.Start))
	labels, mentions := l.manifest.GetTask().GetRelations(), e.Document.Step.GetMentions()
	members, gold, weights := document.NewMatrix(rows, rows), document.NewMatrix(rows, len(labels)), document.NewMatrix(rows, len(labels))
	for c := range related {
		if _, sampled := slices.BinarySearch(kept, c); ratio > 0 && !sampled {
			continue
		}
		for i := firsts[c]; i < firsts[c+1]; i++ {
			members.Row(c)[i] = 1
		}
		pair := e.Pairs[firsts[c]]
		for _, label := range task.Labels(l.manifest.GetTask(), mentions[pair.Head].GetType(), mentions[pair.Tail].GetType()) {
			weights.Row(c)[label] = candidateWeight
			if e.Document.Holds(pair.Candidate, labels[label].GetLabel()) {
				gold.Row(c)[label] = 1
			}
		}
	}
	return append([]*tensors.Tensor{paddedRows(members, rows), paddedRows(gold, rows), paddedRows(weights, rows)}, pairs...)
}
