package document

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
)

const (
	// batchCells bounds pairs x pieces in one run of the pair head, and with it its memory.
	batchCells = 1 << 19
	// A mention pair is evidence if it weighs at least evidenceShare of the best
	// one, until there are evidenceSentences.
	evidenceShare     = 0.25
	evidenceSentences = 3
)

// Relate scores each candidate under each label that fits it.
func (r *Reading) Relate(ctx context.Context, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error) {
	if err := CheckStep(r.model, step); err != nil {
		return nil, err
	}
	layout := NewLayout(r.model, r.pieces, step)
	logits, err := r.pairLogits(ctx, layout)
	if err != nil {
		return nil, err
	}
	var scores []*medrelv1.CandidateScore
	end := 0
	for c, candidate := range step.GetCandidates() {
		start := end
		end += len(candidate.GetHeadMentions())
		pairs := layout.Pairs[start:end]
		head, tail := step.GetMentions()[pairs[0].Head], step.GetMentions()[pairs[0].Tail]
		labels := task.Labels(r.model.GetTask(), head.GetType(), tail.GetType())
		if r.model.GetTask().GetRelatesMentions() {
			like := &medrelv1.CandidateScore{
				Candidate: int32(c), Evidence: layout.evidence(pairs[:1], []float64{1}),
				ContextCut: candidate.ReadAround != nil && !candidate.GetSectionTime(),
			}
			scores = AppendExclusive(scores, like, r.model.GetTask(), labels, layout.Own(pairs[0], logits.Row(start)))
			continue
		}
		for _, label := range labels {
			// The candidate's logit is the logsumexp of its pairs', so its odds are the sum of theirs.
			odds, total := make([]float64, len(pairs)), 0.0
			for i := range odds {
				odds[i] = math.Exp(float64(logits.Row(start + i)[label]))
				total += odds[i]
			}
			scores = append(scores, &medrelv1.CandidateScore{
				Candidate:   int32(c),
				Label:       r.model.GetTask().GetRelations()[label].GetLabel(),
				Probability: float32(1 / (1 + 1/total)),
				Evidence:    layout.evidence(pairs, odds),
			})
		}
	}
	return scores, nil
}

// AppendExclusive appends a score like the one given for each of some labels, of
// which at most one holds: a softmax over their logits and a logit of 0 for none.
func AppendExclusive(scores []*medrelv1.CandidateScore, like *medrelv1.CandidateScore, t *medrelv1.Task, labels []int, logits []float32) []*medrelv1.CandidateScore {
	odds := func(label int) float64 { return math.Exp(float64(min(logits[label], 80))) }
	total := 1.0
	for _, label := range labels {
		total += odds(label)
	}
	for _, label := range labels {
		scores = append(scores, &medrelv1.CandidateScore{
			Candidate: like.GetCandidate(), Evidence: like.GetEvidence(), ContextCut: like.GetContextCut(),
			Label: t.GetRelations()[label].GetLabel(), Probability: float32(odds(label) / total),
		})
	}
	return scores
}

// pairLogits runs the pair head over batches of pairs that lie near each other,
// so that the cost grows in step with the text.
func (r *Reading) pairLogits(ctx context.Context, layout *Layout) (Matrix, error) {
	logits := NewMatrix(len(layout.Pairs), LogitWidth(r.model.GetTask()))
	order := indexes(len(layout.Pairs))
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(layout.Reach(layout.Pairs[a]).Start, layout.Reach(layout.Pairs[b]).Start)
	})
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.graphs.Parallelism())
	for len(order) > 0 {
		reach, n := layout.Reach(layout.Pairs[order[0]]), 1
		for ; n < len(order); n++ {
			wider := reach.Cover(layout.Reach(layout.Pairs[order[n]]))
			if (n+1)*wider.Len() > batchCells {
				break
			}
			reach = wider
		}
		rows := order[:n]
		order = order[n:]
		group.Go(func() error {
			pairs := make([]Pair, len(rows))
			for i, row := range rows {
				pairs[i] = layout.Pairs[row]
			}
			states := r.States.Rows(reach.Start, reach.End)
			if reach.Len() == 0 { // Given mentions can consist of characters that yield no piece.
				states = NewMatrix(1, states.Width)
			}
			scored, err := r.graphs.Relate(ctx, states, layout.Batch(pairs, reach.Start))
			if err != nil {
				return err
			}
			for i, row := range rows {
				copy(logits.Row(row), scored.Row(i))
			}
			return nil
		})
	}
	return logits, group.Wait()
}

func (l *Layout) evidence(pairs []Pair, odds []float64) []int32 {
	sentences := make([][2]int32, len(pairs))
	for i, pair := range pairs {
		sentences[i] = [2]int32{int32(l.places[pair.Head].sentence), int32(l.places[pair.Tail].sentence)}
	}
	return Evidence(sentences, odds)
}

// Evidence returns the sentences of the mention pairs with the highest odds, best
// first. pairs has the sentence of each one's head and tail.
func Evidence(pairs [][2]int32, odds []float64) []int32 {
	order := indexes(len(pairs))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(odds[b], odds[a]) })
	var sentences []int32
	for _, i := range order {
		more := sentences
		for _, sentence := range [2]int32{slices.Min(pairs[i][:]), slices.Max(pairs[i][:])} {
			if !slices.Contains(more, sentence) {
				more = append(more, sentence)
			}
		}
		if len(more) > evidenceSentences || odds[i] < evidenceShare*odds[order[0]] {
			break
		}
		sentences = more
	}
	return sentences
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
