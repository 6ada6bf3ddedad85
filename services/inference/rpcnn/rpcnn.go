// Package rpcnn is all that the recurrent piecewise CNN of Li et al. (2018) does
// outside its two graphs. Each pair of mentions of a candidate is an instance:
//
//	before [HEAD] head [/HEAD] | between [TAIL] tail [/TAIL] | after
//
// The first graph makes a vector of each instance, and the second reads a
// candidate's vectors one by one. The trainer and the server both use this package.
package rpcnn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/inference/document"
)

// Family is the name in recipes and manifests.
const Family = "rpcnn"

// The paper's sizes.
const (
	// Maps is the number of filters, of both widths.
	Maps = 300
	// Cells is the size of the LSTM.
	Cells = 150
)

const (
	// batchWords keeps a run of the first graph within the processor's cache.
	batchWords = 1024
	// groupInstances is about how many vectors are held at once.
	groupInstances = 256
)

// Widths returns the sizes of an instance's vector and of a candidate's state.
func Widths(model *medrelv1.Manifest) (instance, state int) {
	if model.GetSwitches().GetRecurrent() {
		return 4 * Cells, 2 * Cells
	}
	return Pieces(model) * Maps, Pieces(model) * Maps
}

// FeatureWidth is the size of a row of features. It is at least 1, as a tensor cannot be empty.
func FeatureWidth(model *medrelv1.Manifest) int { return max(1, len(model.GetFeatures())) }

// Graphs runs a trained network.
type Graphs interface {
	// Encode returns a row for each instance.
	Encode(ctx context.Context, batch *Batch) (document.Matrix, error)
	// Step reads one more instance of each of some candidates, whose states begin as zeros.
	// It returns their new states, and what each label's logit is by now, against 0 for none.
	Step(ctx context.Context, instances, states, features document.Matrix) (after, logits document.Matrix, err error)
	// Parallelism is how many calls are worth making at once.
	Parallelism() int
}

// candidate is one on its way through the graphs.
type candidate struct {
	*medrelv1.Candidate
	index     int32
	instances []Instance
	cut       bool
	// first is the row of its first instance in its group.
	first int
}

type reading struct {
	*Layout
	graphs   Graphs
	ids      []int32
	mentions []*medrelv1.Mention
	scores   [][]*medrelv1.CandidateScore
}

// Relate scores each candidate under each label that fits it.
func Relate(ctx context.Context, graphs Graphs, model *medrelv1.Manifest, words *medrelv1.Pieces, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error) {
	if err := document.CheckStep(model, step); err != nil {
		return nil, err
	}
	all := step.GetCandidates()
	r := reading{NewLayout(model, words, step), graphs, words.GetIds(), step.GetMentions(), make([][]*medrelv1.CandidateScore, len(all))}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(graphs.Parallelism())
	for next := 0; next < len(all) && ctx.Err() == nil; {
		var group []candidate
		for rows := 0; next < len(all) && rows < groupInstances; next++ {
			instances, cut := r.Instances(all[next])
			group = append(group, candidate{all[next], int32(next), instances, cut, rows})
			rows += len(instances)
		}
		workers.Go(func() error { return r.score(ctx, group) })
	}
	stopped := ctx.Err()
	if err := cmp.Or(workers.Wait(), stopped); err != nil {
		return nil, err
	}
	return slices.Concat(r.scores...), nil
}

func (r reading) score(ctx context.Context, group []candidate) error {
	vectors, err := r.encode(ctx, group)
	if err != nil {
		return err
	}
	// A candidate's evidence is the instances that would do most for it alone.
	_, width := Widths(r.model)
	features := document.NewMatrix(vectors.Len(), FeatureWidth(r.model))
	for _, c := range group {
		for i := range c.instances {
			copy(features.Row(c.first+i), c.GetFeatures())
		}
	}
	_, alone, err := r.graphs.Step(ctx, vectors, document.NewMatrix(vectors.Len(), width), features)
	if err != nil {
		return err
	}

	// With the longest first, the candidates that have more to read are always the first rows.
	slices.SortStableFunc(group, func(a, b candidate) int { return cmp.Compare(len(b.instances), len(a.instances)) })
	states := document.NewMatrix(len(group), width)
	var logits document.Matrix
	for step := 0; len(group) > 0; step++ {
		instances, own := document.Matrix{Width: vectors.Width}, document.Matrix{Width: features.Width}
		for _, c := range group {
			instances.Data, own.Data = append(instances.Data, vectors.Row(c.first+step)...), append(own.Data, features.Row(c.first)...)
		}
		if states, logits, err = r.graphs.Step(ctx, instances, states.Rows(0, len(group)), own); err != nil {
			return err
		}
		for last := len(group) - 1; last >= 0 && len(group[last].instances) == step+1; last-- {
			c := group[last]
			r.scores[c.index], group = r.labelled(c, logits.Row(last), alone.Rows(c.first, c.first+step+1)), group[:last]
		}
	}
	return nil
}

func (r reading) encode(ctx context.Context, group []candidate) (vectors document.Matrix, err error) {
	batch := &Batch{}
	for g, c := range group {
		for i, instance := range c.instances {
			batch.Add(r.Layout, r.ids, instance)
			if last := g == len(group)-1 && i == len(c.instances)-1; !last && len(batch.Gram) < batchWords {
				continue
			}
			more, err := r.graphs.Encode(ctx, batch)
			if err != nil {
				return vectors, err
			}
			vectors, batch = document.Matrix{Width: more.Width, Data: append(vectors.Data, more.Data...)}, &Batch{}
		}
	}
	return vectors, nil
}

// labelled scores a candidate from its logits, and those of each of its instances alone.
func (r reading) labelled(c candidate, logits []float32, alone document.Matrix) []*medrelv1.CandidateScore {
	t, some := r.model.GetTask(), c.instances[0]
	labels := task.Labels(t, r.mentions[some.Head].GetType(), r.mentions[some.Tail].GetType())
	scores := document.AppendExclusive(nil, &medrelv1.CandidateScore{Candidate: c.index, ContextCut: c.cut}, t, labels, logits)
	sentences, odds := make([][2]int32, len(c.instances)), make([]float64, len(c.instances))
	for l, label := range labels {
		for i, in := range c.instances {
			sentences[i], odds[i] = [2]int32{r.places[in.Head].sentence, r.places[in.Tail].sentence}, math.Exp(float64(alone.Row(i)[label]))
		}
		scores[l].Evidence = document.Evidence(sentences, odds)
	}
	return scores
}
