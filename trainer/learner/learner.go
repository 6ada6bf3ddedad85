// Package learner holds a network while it is trained: its variables, the
// optimizer's state, and the compiled graphs that change them.
package learner

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"golang.org/x/sync/errgroup"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/trainer/corpus"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/optimizer"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/weights"
)

// The scopes of the store. Each but frozen has a variable for every trained parameter.
const (
	frozen    = "frozen"
	values    = "value"
	gradients = "gradient"
	means     = "mean"
	squares   = "square"
	averages  = "average"
)

// Learner trains one `document` network, and as a Network runs its current
// Weights. It is not safe for concurrent use.
type Learner struct {
	*Network
	recipe    *recipe.Recipe
	manifest  *medrelv1.Manifest
	maskID    int32
	names     []string
	optimizer *optimizer.AdamW

	learn, accumulate, update *model.Exec
}

// Plan is what a Learner is to train.
type Plan struct {
	Recipe   *recipe.Recipe
	Manifest *medrelv1.Manifest
	Config   pretrained.Config
	// Encoder is the pretrained encoder's network.EncoderParameters.
	Encoder weights.Set
	// MaskID is the id of [MASK].
	MaskID        int32
	StepsPerEpoch int
}

// New returns an untrained network, seeded by its recipe.
func New(plan Plan) (*Learner, error) {
	training := plan.Recipe.Training
	random := rand.New(rand.NewPCG(training.Seed, 0))
	trained := network.NewHeads(plan.Manifest, plan.Recipe.Network.Width, random)
	fixed := weights.Set{}
	if rank := plan.Recipe.Encoder.LoRARank; rank > 0 {
		fixed = plan.Encoder
		maps.Copy(trained, network.NewAdapters(plan.Encoder, rank, random))
	} else {
		maps.Copy(trained, plan.Encoder)
	}
	blank := weights.Set{}
	for name, t := range trained {
		blank[name] = weights.Tensor{Shape: t.Shape, Data: make([]float32, len(t.Data))}
	}

	current, err := Load(plan.Config, fixed, trained)
	if err != nil {
		return nil, err
	}
	l := &Learner{
		Network: current, recipe: plan.Recipe, manifest: plan.Manifest, maskID: plan.MaskID, names: slices.Sorted(maps.Keys(trained)),
		optimizer: &optimizer.AdamW{
			Steps: plan.StepsPerEpoch * training.Epochs, WarmUp: training.WarmUp, WeightDecay: training.WeightDecay,
			ClipNorm: training.ClipNorm, AverageSteps: training.AverageEpochs * float64(plan.StepsPerEpoch),
		},
	}
	for scope, set := range map[string]weights.Set{values: trained, gradients: blank, means: blank, squares: blank} {
		if err := network.Declare(l.store.Scope("/"+scope), set); err != nil {
			return nil, err
		}
	}
	for _, name := range l.names {
		rate := training.HeadLearningRate
		if network.InEncoder(name) {
			rate = training.EncoderLearningRate
		}
		l.optimizer.Parameters = append(l.optimizer.Parameters, optimizer.Slot{
			Value: l.variable(values, name), Gradient: l.variable(gradients, name), Average: l.variable(averages, name),
			Mean: l.variable(means, name), Square: l.variable(squares, name), Rate: rate,
		})
	}
	l.learn = l.compile(l.learnGraph)
	l.accumulate = l.compile(func(in []*graph.Node) []*graph.Node {
		l.optimizer.Accumulate(in[1:])
		return in[:1]
	})
	l.update = l.compile(func(in []*graph.Node) []*graph.Node { return []*graph.Node{l.optimizer.Update(in[0])} })
	return l, nil
}

// learnGraph returns an example's loss, then its gradients. Its inputs are exampleTensors'.
func (l *Learner) learnGraph(in []*graph.Node) []*graph.Node {
	noise, ids, mask, pieces, tags, members, gold, weights := in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7]
	pass := l.pass(ids.Graph(), values)
	pass.Noise = &network.Noise{State: noise, Encoder: l.recipe.Encoder.Dropout, Head: l.recipe.Network.Dropout}
	states := graph.Gather(pass.BERT(ids, mask), pieces)
	loss := graph.Add(
		network.TagLoss(pass.MentionHead(states), tags),
		network.RelationLoss(pass.PairHead(states, network.PairsOf(in[8:])), members, gold, weights),
	)
	return append([]*graph.Node{loss}, autodiff.Gradient(loss, l.optimizer.Values(ids.Graph())...)...)
}

// Step learns from one batch and returns its mean loss. All its randomness comes
// from the recipe's seed and the step's number, and gradients are summed in one
// order, so a resumed run repeats it exactly.
func (l *Learner) Step(step int, batch []*corpus.Example) (float64, error) {
	random := rand.New(rand.NewPCG(l.recipe.Training.Seed, uint64(step)+1))
	total := 0.0
	// An example on each core does more than one example across them all.
	for examples := range slices.Chunk(batch, runtime.GOMAXPROCS(0)) {
		var group errgroup.Group
		results := make([][]*tensors.Tensor, len(examples))
		for i, example := range examples {
			noise, err := graph.RNGStateFromSeedForBackend(l.backend, compute.RNGDefault, random.Int64())
			inputs := append([]*tensors.Tensor{noise}, l.exampleTensors(example, random)...)
			group.Go(func() error {
				if err == nil {
					results[i], err = run(l.learn, inputs)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		for _, result := range results {
			loss, err := call(l.accumulate, result)
			if err != nil {
				return 0, err
			}
			total += float64(loss[0][0])
		}
	}
	norm, err := call(l.update, []*tensors.Tensor{tensors.FromValue(l.optimizer.Schedule(step))})
	if err != nil {
		return 0, err
	}
	if sum := total + float64(norm[0][0]); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return 0, fmt.Errorf("training diverged at step %d: lower the recipe's learning rates", step+1)
	}
	return total / float64(len(batch)), nil
}
