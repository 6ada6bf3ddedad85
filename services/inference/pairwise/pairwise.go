// Package pairwise is all that the families of Chen et al. (2019) do outside
// their graph, which runs once for each candidate on
//
//	[CLS] head tail [SEP] context [SEP]
//
// The trainer and the server both use it.
package pairwise

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/inference/document"
)

// The families' names in recipes and manifests.
const (
	BERTCNN    = "bert-cnn"
	BERTLinear = "bert-linear"
	CNN        = "cnn"
)

// Families lists them.
var Families = []string{BERTCNN, BERTLinear, CNN}

// Graph runs a trained network.
type Graph interface {
	// Classify returns the logit of each label, against 0 for none.
	Classify(ctx context.Context, in Input) ([]float32, error)
	// Parallelism is how many calls are worth making at once.
	Parallelism() int
}

// Relate scores each candidate under each label that fits it.
func Relate(ctx context.Context, graph Graph, model *medrelv1.Manifest, pieces *medrelv1.Pieces, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error) {
	if err := document.CheckStep(model, step); err != nil {
		return nil, err
	}
	scores := make([][]*medrelv1.CandidateScore, len(step.GetCandidates()))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(graph.Parallelism())
	for c, candidate := range step.GetCandidates() {
		group.Go(func() error {
			instance := NewInstance(model, pieces, step.GetMentions(), candidate)
			logits, err := graph.Classify(ctx, instance.Input)
			if err != nil {
				return err
			}
			evidence := []int32{int32(document.SentenceOf(step.GetSentences(), instance.Head)), int32(document.SentenceOf(step.GetSentences(), instance.Tail))}
			slices.Sort(evidence)
			like := &medrelv1.CandidateScore{Candidate: int32(c), Evidence: slices.Compact(evidence), ContextCut: instance.Cut}
			labels := task.Labels(model.GetTask(), instance.Head.GetType(), instance.Tail.GetType())
			scores[c] = document.AppendExclusive(nil, like, model.GetTask(), labels, logits)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(scores...), nil
}
