package learner

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/pairwise"
	"github.com/medrel/medrel/trainer/corpus"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/recipe"
)

// piecesAtOnce bounds the memory of a pass. A large one spreads its fixed cost, which is that of the parameters.
const piecesAtOnce = 2048

// pairLessons teach a pairwise family. An example is one candidate.
type pairLessons struct {
	manifest   *medrelv1.Manifest
	candidates []candidate
	training   recipe.Training
}

type candidate struct {
	document *corpus.Document
	index    int32
}

func newPairLessons(plan Plan) *pairLessons {
	return &pairLessons{manifest: plan.Manifest, candidates: sampledCandidates(plan), training: plan.Recipe.Training}
}

// sampledCandidates returns those to learn from. The negatives are drawn once, for all epochs.
func sampledCandidates(plan Plan) []candidate {
	all, related := make([][]candidate, len(plan.Documents)), make([][]bool, len(plan.Documents))
	for n, d := range plan.Documents {
		for i := range int32(len(d.Step.GetCandidates())) {
			// Where pairs are given, one with no label is unlabelled, not a negative.
			if d.Related(i) || !task.GivenPairs(plan.Manifest.GetTask()) {
				all[n], related[n] = append(all[n], candidate{d, i}), append(related[n], d.Related(i))
			}
		}
	}
	training := plan.Recipe.Training
	if training.NegativeRatio == 0 {
		return slices.Concat(all...)
	}
	var sampled []candidate
	for n, kept := range pairing.SampleCorpus(related, training.NegativeRatio, training.Seed) {
		for _, i := range kept {
			sampled = append(sampled, all[n][i])
		}
	}
	return sampled
}

func (l *pairLessons) examples() int { return len(l.candidates) }

// atOnce splits a batch evenly, in two or more passes, so that two cores share it.
func (l *pairLessons) atOnce() int {
	batch, most := l.training.BatchSize, max(1, piecesAtOnce/int(l.manifest.GetEncoder().GetWindow()))
	passes := max(2, (batch+most-1)/most)
	return (batch + passes - 1) / passes
}

func (l *pairLessons) tensors(examples []int, _ *rand.Rand) (_ []*tensors.Tensor, pieces int) {
	rows, labels := l.atOnce(), len(l.manifest.GetTask().GetRelations())
	gold, weights := document.NewMatrix(rows, labels), document.NewMatrix(rows, labels)
	inputs := make([]pairwise.Input, rows)
	for row := range inputs {
		// A short batch repeats an example, with no weight.
		c := l.candidates[examples[row%len(examples)]]
		instance := pairwise.NewInstance(l.manifest, c.document.Pieces, c.document.Step.GetMentions(), c.document.Step.GetCandidates()[c.index])
		if inputs[row] = instance.Input; row < len(examples) {
			c.document.Targets(c.index, gold.Row(row), weights.Row(row), 1)
			pieces += instance.Pieces
		}
	}
	return append(inputTensors(inputs...), paddedRows(gold, rows), paddedRows(weights, rows)), pieces
}

func (l *pairLessons) loss(pass *network.Pass, in []*graph.Node) *graph.Node {
	loss := network.ExclusiveLoss
	if l.training.Loss == recipe.Ranking {
		loss = network.RankingLoss
	}
	return loss(pass.Classify(l.manifest.GetFamily(), in[0], in[1], in[2]), in[3], in[4])
}

func inputTensors(inputs ...pairwise.Input) []*tensors.Tensor {
	var all pairwise.Input
	for _, in := range inputs {
		all = pairwise.Input{IDs: slices.Concat(all.IDs, in.IDs), Segments: slices.Concat(all.Segments, in.Segments), Mask: slices.Concat(all.Mask, in.Mask)}
	}
	shape := []int{len(inputs), len(inputs[0].IDs)}
	return []*tensors.Tensor{padded(all.IDs, shape...), padded(all.Segments, shape...), padded(all.Mask, shape...)}
}

// classifier is a pairwise.Graph in GoMLX.
type classifier struct {
	*Network
	classify *model.Exec
}

func (n *Network) classifier(family string) classifier {
	return classifier{n, n.compile(func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{n.pass(in[0].Graph(), averages).Classify(family, in[0], in[1], in[2])}
	})}
}

func (c classifier) Classify(ctx context.Context, in pairwise.Input) ([]float32, error) {
	out, err := call(ctx, c.classify, inputTensors(in))
	if err != nil {
		return nil, err
	}
	return out[0], nil
}
