// Package learner holds a network while it is trained: its variables, the
// optimizer's state, and the compiled graphs that change them.
package learner

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"golang.org/x/sync/errgroup"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/inference/rpcnn"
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

// Learner trains one network, and as a Network runs its current Weights. It is
// not safe for concurrent use.
type Learner struct {
	*Network
	recipe    *recipe.Recipe
	lessons   lessons
	names     []string
	optimizer *optimizer.Optimizer

	learn, accumulate, update *model.Exec
}

// lessons are a corpus as one family learns from it.
type lessons interface {
	examples() int
	// atOnce is the most examples in one pass.
	atOnce() int
	// tensors returns the inputs of loss for some examples, and how many pieces they hold.
	tensors(examples []int, random *rand.Rand) (inputs []*tensors.Tensor, pieces int)
	loss(pass *network.Pass, inputs []*graph.Node) *graph.Node
}

// Plan is what a Learner is to train.
type Plan struct {
	Recipe    *recipe.Recipe
	Manifest  *medrelv1.Manifest
	Documents []*corpus.Document
	Config    pretrained.Config
	// Encoder is the pretrained encoder's network.EncoderParameters.
	Encoder weights.Set
	// Pooler is the pretrained encoder's, or nil.
	Pooler weights.Set
	// MaskID is the id of [MASK].
	MaskID int32
	Device onnx.Device
}

// New returns an untrained network, seeded by its recipe.
func New(plan Plan) (*Learner, error) {
	training := plan.Recipe.Training
	random := rand.New(rand.NewPCG(training.Seed, 0))
	fixed, trained := plan.Encoder, network.NewHeads(plan.Manifest, plan.Recipe.Network.Width, random)
	network.StartPooler(trained, plan.Pooler)
	if rank := plan.Recipe.Encoder.LoRARank; rank > 0 {
		maps.Copy(trained, network.NewAdapters(plan.Encoder, rank, random))
	} else if plan.Recipe.Encoder.Vectors == "" {
		fixed = nil
		maps.Copy(trained, plan.Encoder)
	}
	blank := weights.Set{}
	for name, t := range trained {
		blank[name] = weights.Tensor{Shape: t.Shape, Data: make([]float32, len(t.Data))}
	}

	current, err := load(plan.Device, plan.Config, fixed, trained)
	if err != nil {
		return nil, err
	}
	l := &Learner{Network: current, recipe: plan.Recipe, names: slices.Sorted(maps.Keys(trained))}
	switch plan.Recipe.Family {
	case document.Family:
		l.lessons = newDocumentLessons(plan)
	case rpcnn.Family:
		l.lessons = newInstanceLessons(plan)
	default:
		l.lessons = newPairLessons(plan)
	}
	l.optimizer = &optimizer.Optimizer{
		AdaDelta: training.Optimizer == recipe.AdaDelta, Steps: l.StepsPerEpoch() * training.Epochs, WarmUp: training.WarmUp,
		WeightDecay: training.WeightDecay, ClipNorm: training.ClipNorm, AverageSteps: training.AverageEpochs * float64(l.StepsPerEpoch()),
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

// StepsPerEpoch is the number of batches.
func (l *Learner) StepsPerEpoch() int {
	return (l.lessons.examples() + l.recipe.Training.BatchSize - 1) / l.recipe.Training.BatchSize
}

// Batches returns the examples of each step of an epoch.
func (l *Learner) Batches(epoch int) [][]int {
	order := rand.New(rand.NewPCG(^l.recipe.Training.Seed, uint64(epoch))).Perm(l.lessons.examples())
	return slices.Collect(slices.Chunk(order, l.recipe.Training.BatchSize))
}

// learnGraph takes the state of the noise and then a pass's inputs. It returns their loss, then its gradients.
func (l *Learner) learnGraph(in []*graph.Node) []*graph.Node {
	pass := l.pass(in[0].Graph(), values)
	pass.Noise = &network.Noise{State: in[0], Encoder: l.recipe.Encoder.Dropout, Head: l.recipe.Network.Dropout}
	pass.Half = l.recipe.Training.Precision == recipe.BF16
	loss := l.lessons.loss(pass, in[1:])
	return append([]*graph.Node{loss}, autodiff.Gradient(loss, l.optimizer.Values(pass.Graph)...)...)
}

// Step learns from one batch, and returns its mean loss and its number of pieces.
// All its randomness comes from the recipe's seed and the step's number, and
// gradients are summed in one order, so a resumed run repeats it exactly.
func (l *Learner) Step(ctx context.Context, step int, batch []int) (loss float64, pieces int, err error) {
	// A step that stopped half way would leave its gradients to the next.
	ctx = context.WithoutCancel(ctx)
	random := rand.New(rand.NewPCG(l.recipe.Training.Seed, uint64(step)+1))
	// A pass on each core does more than one pass across them all.
	for passes := range slices.Chunk(slices.Collect(slices.Chunk(batch, l.lessons.atOnce())), l.Parallelism()) {
		var group errgroup.Group
		results := make([][]*tensors.Tensor, len(passes))
		for i, examples := range passes {
			noise, err := graph.RNGStateFromSeedForBackend(l.backend, compute.RNGDefault, random.Int64())
			inputs, n := l.lessons.tensors(examples, random)
			pieces += n
			group.Go(func() error {
				if err == nil {
					results[i], err = run(l.learn, append([]*tensors.Tensor{noise}, inputs...))
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return 0, 0, err
		}
		for _, result := range results {
			own, err := call(ctx, l.accumulate, result)
			if err != nil {
				return 0, 0, err
			}
			loss += float64(own[0][0])
		}
	}
	norm, err := call(ctx, l.update, []*tensors.Tensor{tensors.FromValue(l.optimizer.Schedule(step))})
	if err != nil {
		return 0, 0, err
	}
	if sum := loss + float64(norm[0][0]); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return 0, 0, fmt.Errorf("training diverged at step %d: lower the recipe's learning rates", step+1)
	}
	return loss / float64(len(batch)), pieces, nil
}
