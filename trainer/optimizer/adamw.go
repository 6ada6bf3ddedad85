// Package optimizer is AdamW as BERT is fine-tuned with it: gradients summed over
// a batch and clipped by their joint norm, no decay of biases or layer norms, and
// a rate that warms up and then falls. It also keeps a moving average of the weights.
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
)

// Slot is a trained variable and the optimizer's state for it, all of one shape.
type Slot struct {
	Value, Gradient, Mean, Square, Average *model.Variable
	// Rate is the peak learning rate.
	Rate float64
}

// AdamW updates parameters over a run of Steps.
type AdamW struct {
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
func (o *AdamW) Values(g *Graph) []*Node {
	values := make([]*Node, len(o.Parameters))
	for i, p := range o.Parameters {
		values[i] = p.Value.NodeValue(g)
	}
	return values
}

// Accumulate adds one example's gradients, in the order of Values, to the batch's.
func (o *AdamW) Accumulate(gradients []*Node) {
	for i, p := range o.Parameters {
		p.Gradient.SetNodeValue(Add(p.Gradient.NodeValue(gradients[i]), gradients[i]))
	}
}

// Schedule returns Update's input for a step, counted from 0.
func (o *AdamW) Schedule(step int) []float32 {
	done, warm := float64(step+1), o.WarmUp*float64(o.Steps)
	share := min(done/max(warm, 1), float64(o.Steps-step)/(float64(o.Steps)-warm), 1)
	return []float32{
		float32(share),
		float32(1 / (1 - math.Pow(beta1, done))),
		float32(1 / (1 - math.Pow(beta2, done))),
		// Early on the average spans fewer steps, so that it forgets the untrained weights.
		float32(1 / max(1, min(o.AverageSteps, done/8))),
	}
}

// Update takes one step and clears the gradients. It returns their norm before clipping.
func (o *AdamW) Update(schedule *Node) *Node {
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
		mean := Add(MulScalar(p.Mean.NodeValue(g), beta1), MulScalar(gradient, 1-beta1))
		square := Add(MulScalar(p.Square.NodeValue(g), beta2), MulScalar(Square(gradient), 1-beta2))
		change := Div(Mul(mean, meanCorrection), AddScalar(Sqrt(Mul(square, squareCorrection)), epsilon))
		if value.Rank() > 1 {
			change = Add(change, MulScalar(value, o.WeightDecay))
		}
		value = Sub(value, Mul(change, MulScalar(share, p.Rate)))
		average := p.Average.NodeValue(g)

		p.Value.SetNodeValue(value)
		p.Mean.SetNodeValue(mean)
		p.Square.SetNodeValue(square)
		p.Average.SetNodeValue(Add(average, Mul(Sub(value, average), averageShare)))
		p.Gradient.SetNodeValue(ZerosLike(gradient))
	}
	return norm
}
