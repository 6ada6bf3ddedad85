// Package optimizer is AdamW as BERT is fine-tuned with it: gradients summed over
// a batch and clipped by their joint norm, no decay of biases or layer norms, and
// a rate that warms up and then falls. It can be AdaDelta instead, and keeps
// a moving average of the weights.
package optimizer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

const (
	beta1   = 0.9
	beta2   = 0.999
	epsilon = 1e-8

	deltaDecay   = 0.95
	deltaEpsilon = 1e-6
)

// Slot is a trained variable and the optimizer's state for it, all of one shape.
type Slot struct {
	Value, Gradient, Mean, Square, Average *model.Variable
	// Rate is the peak learning rate.
	Rate float64
}

// Optimizer updates parameters over a run of Steps.
type Optimizer struct {
	// AdaDelta chooses the rule of Zeiler (2012), at a steady rate, in place of Adam's.
	AdaDelta   bool
	Parameters []Slot
	Steps      int
	// WarmUp is the share of the steps over which the rate rises.
	WarmUp      float64
	WeightDecay float64
	ClipNorm    float64
	// AverageSteps is about how many of the last steps the average spans.
	AverageSteps float64
}

// Values returns the nodes to take gradients for.
func (o *Optimizer) Values(g *Graph) []*Node {
	values := make([]*Node, len(o.Parameters))
	for i, p := range o.Parameters {
		values[i] = p.Value.NodeValue(g)
	}
	return values
}

// Accumulate adds one example's gradients, in the order of Values, to the batch's.
func (o *Optimizer) Accumulate(gradients []*Node) {
	for i, p := range o.Parameters {
		p.Gradient.SetNodeValue(Add(p.Gradient.NodeValue(gradients[i]), gradients[i]))
	}
}

// Schedule returns Update's input for a step, counted from 0.
func (o *Optimizer) Schedule(step int) []float32 {
	done, warm := float64(step+1), o.WarmUp*float64(o.Steps)
	share := min(done/max(warm, 1), float64(o.Steps-step)/(float64(o.Steps)-warm), 1)
	if o.AdaDelta {
		share = 1
	}
	return []float32{
		float32(share),
		float32(1 / (1 - math.Pow(beta1, done))),
		float32(1 / (1 - math.Pow(beta2, done))),
		// Early on the average spans fewer steps, so that it forgets the untrained weights.
		float32(1 / max(1, min(o.AverageSteps, done/8))),
	}
}

// Update takes one step and clears the gradients. It returns their norm before clipping.
func (o *Optimizer) Update(schedule *Node) *Node {
	g := schedule.Graph()
	at := func(i int) *Node { return Reshape(Slice(schedule, AxisElem(i))) }
	share, meanCorrection, squareCorrection, averageShare := at(0), at(1), at(2), at(3)

	norm := ZerosLike(share)
	for _, p := range o.Parameters {
		norm = Add(norm, ReduceAllSum(Square(p.Gradient.NodeValue(g))))
	}
	norm = Sqrt(norm)
	clip := Reciprocal(MaxScalar(DivScalar(norm, o.ClipNorm), 1))

	for _, p := range o.Parameters {
		value, gradient := p.Value.NodeValue(g), Mul(p.Gradient.NodeValue(g), clip)
		var change *Node
		if o.AdaDelta {
			change = p.adaDelta(gradient)
		} else {
			change = p.adam(gradient, meanCorrection, squareCorrection)
		}
		if value.Rank() > 1 {
			change = Add(change, MulScalar(value, o.WeightDecay))
		}
		value = Sub(value, Mul(change, MulScalar(share, p.Rate)))
		average := p.Average.NodeValue(g)

		p.Value.SetNodeValue(value)
		p.Average.SetNodeValue(Add(average, Mul(Sub(value, average), averageShare)))
		p.Gradient.SetNodeValue(ZerosLike(gradient))
	}
	return norm
}

func (p Slot) adam(gradient, meanCorrection, squareCorrection *Node) *Node {
	mean, square := decay(p.Mean, gradient, beta1), decay(p.Square, Square(gradient), beta2)
	return Div(Mul(mean, meanCorrection), AddScalar(Sqrt(Mul(square, squareCorrection)), epsilon))
}

// adaDelta keeps the mean square of the changes in Mean.
func (p Slot) adaDelta(gradient *Node) *Node {
	square := decay(p.Square, Square(gradient), deltaDecay)
	change := Mul(gradient, Sqrt(Div(AddScalar(p.Mean.NodeValue(gradient), deltaEpsilon), AddScalar(square, deltaEpsilon))))
	decay(p.Mean, Square(change), deltaDecay)
	return change
}

// decay moves a running mean towards x, and returns it.
func decay(mean *model.Variable, x *Node, kept float64) *Node {
	moved := Add(MulScalar(mean.NodeValue(x), kept), MulScalar(x, 1-kept))
	mean.SetNodeValue(moved)
	return moved
}
