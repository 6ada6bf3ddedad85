// Package learner holds a network while it is trained: its variables, the
// optimizer's state, and the compiled graphs that change them.
package learner

import (
	"errors"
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
	frozen   = "frozen"
	values   = "value"
	averages = "average"
)

// Learner trains one network, and as a Network runs its current Weights. It is
// not safe for concurrent use.
type Learner struct {
	*Network
	recipe    *recipe.Recipe
	lessons   lessons
	names     []string
	optimizer *optimizer.Optimizer
	half      bool

	learn, recycle *model.Exec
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

	current, err := load(plan.Device, plan.Config, fixed, trained)
	if err != nil {
		return nil, err
	}
	l := &Learner{Network: current, recipe: plan.Recipe, names: slices.Sorted(maps.Keys(trained))}
	l.half = training.Precision == recipe.BF16 && hasBF16(plan.Device)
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
	if err := network.Declare(l.store.Scope("/"+values), trained); err != nil {
		return nil, err
	}
	for _, name := range l.names {
		rate := training.HeadLearningRate
		if network.InEncoder(name) {
			rate = training.EncoderLearningRate
		}
		l.optimizer.Slots = append(l.optimizer.Slots, optimizer.NewSlot(len(trained[name].Data), rate, len(trained[name].Shape) > 1))
	}
	l.learn = l.compile(l.learnGraph)
	l.recycle = l.compile(func(in []*graph.Node) []*graph.Node { return in[:1] })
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
	pass.Half, pass.Frozen = l.half, l.recipe.Encoder.LoRARank > 0
	loss := l.lessons.loss(pass, in[1:])
	trained := make([]*graph.Node, len(l.names))
	for i, name := range l.names {
		trained[i] = l.variable(values, name).NodeValue(pass.Graph)
	}
	return append([]*graph.Node{loss}, autodiff.Gradient(loss, trained...)...)
}

// Step learns from one batch, and returns its mean loss and its number of pieces.
// All its randomness comes from the recipe's seed and the step's number, and
// gradients are summed in one order, so a resumed run repeats it exactly.
func (l *Learner) Step(step int, batch []int) (loss float64, pieces int, err error) {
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
		own, err := l.accumulate(results)
		if err != nil {
			return 0, 0, err
		}
		for _, passLoss := range own {
			loss += float64(passLoss)
		}
	}
	current, err := l.memory(values)
	if err != nil {
		return 0, 0, err
	}
	averaged, err := l.memory(averages)
	if err != nil {
		return 0, 0, err
	}
	if sum := loss + l.optimizer.Update(step, current, averaged); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return 0, 0, fmt.Errorf("training diverged at step %d: lower the recipe's learning rates", step+1)
	}
	return loss / float64(len(batch)), pieces, nil
}

// accumulate gives the optimizer what learnGraph returned for some passes, and frees that. It returns their losses.
func (l *Learner) accumulate(results [][]*tensors.Tensor) (losses []float32, err error) {
	var gradients [][][]float32
	for _, result := range results {
		own := make([][]float32, len(result))
		for i, t := range result {
			if err := tensors.ConstFlatData(t, func(data []float32) { own[i] = data }); err != nil {
				return nil, err
			}
		}
		losses, gradients = append(losses, own[0][0]), append(gradients, own[1:])
	}
	l.optimizer.Accumulate(gradients...)
	for _, result := range results {
		err = errors.Join(err, l.giveBack(result))
	}
	return losses, err
}

// giveBack frees a pass's results for the next pass to use. Memory that is only
// finalized goes to the collector, and each pass would then clear new memory for its gradients.
func (l *Learner) giveBack(result []*tensors.Tensor) (err error) {
	donated := make([]any, len(result))
	for i, t := range result {
		owner, err := t.Backend() // On the CPU it is the one inside l.backend.
		if err != nil {
			return err
		}
		if donated[i], err = graph.DonateTensorBuffer(t, owner, 0); err != nil {
			return err
		}
	}
	outputs, err := l.recycle.Exec(donated...)
	return errors.Join(err, free(outputs))
}
