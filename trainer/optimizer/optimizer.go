// Package optimizer is AdamW as BERT is fine-tuned with it: gradients summed over
// a batch and clipped by their joint norm, no decay of biases or layer norms, and
// a rate that warms up and then falls. It can be AdaDelta instead, and keeps
// a moving average of the weights.
//
// It works in place, in the host's memory. As a graph it would read and write every
// parameter two dozen times a step, which takes longer than the network does.
package optimizer

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"
)

const (
	beta1   = 0.9
	beta2   = 0.999
	epsilon = 1e-8

	deltaDecay   = 0.95
	deltaEpsilon = 1e-6
)

// Slot is the optimizer's state for one trained parameter.
type Slot struct {
	// Mean and Square are the running means of the rule, which a checkpoint must keep.
	Mean, Square []float32
	// Rate is the peak learning rate.
	Rate float64
	// Decays is whether weight decay applies.
	Decays bool

	gradient []float32
}

// NewSlot returns the state of an untrained parameter of some size.
func NewSlot(size int, rate float64, decays bool) Slot {
	return Slot{Mean: make([]float32, size), Square: make([]float32, size), Rate: rate, Decays: decays, gradient: make([]float32, size)}
}

// Optimizer updates parameters over a run of Steps. Its methods take values in the
// order of the Slots. Their results do not depend on the number of cores.
type Optimizer struct {
	// AdaDelta chooses the rule of Zeiler (2012), at a steady rate, in place of Adam's.
	AdaDelta bool
	Slots    []Slot
	Steps    int
	// WarmUp is the share of the steps over which the rate rises.
	WarmUp      float64
	WeightDecay float64
	ClipNorm    float64
	// AverageSteps is about how many of the last steps the average spans.
	AverageSteps float64

	// squares is the sum of the squares of the batch's gradients so far, or nil before its first pass.
	squares []float64
}

// Accumulate adds the gradients of some passes to the batch's, one pass after another.
func (o *Optimizer) Accumulate(passes ...[][]float32) {
	blocks, first := o.blocks(), o.squares == nil
	o.squares = make([]float64, len(blocks))
	inParallel(blocks, func(i int, b block) {
		var blas gonum.Implementation
		sum := b.of(o.Slots[b.slot].gradient)
		for n, pass := range passes {
			if first && n == 0 {
				copy(sum, b.of(pass[b.slot]))
			} else {
				blas.Saxpy(len(sum), 1, b.of(pass[b.slot]), 1, sum, 1)
			}
		}
		o.squares[i] = blas.Dsdot(len(sum), sum, 1, sum, 1)
	})
}

// Update takes a step, counted from 0, and ends the batch. It returns the gradients' norm before clipping.
func (o *Optimizer) Update(step int, values, averages [][]float32) (norm float64) {
	for _, square := range o.squares {
		norm += square
	}
	norm, o.squares = math.Sqrt(norm), nil
	done, warm := float64(step+1), o.WarmUp*float64(o.Steps)
	share, rule := min(done/max(warm, 1), float64(o.Steps-step)/(float64(o.Steps)-warm), 1), adam(done)
	if o.AdaDelta {
		share, rule = 1, adaDelta
	}
	clip := float32(1 / max(norm/o.ClipNorm, 1))
	// Early on the average spans fewer steps, so that it forgets the untrained weights.
	averageShare := float32(1 / max(1, min(o.AverageSteps, done/8)))

	inParallel(o.blocks(), func(_ int, b block) {
		slot := o.Slots[b.slot]
		rate, kept := float32(share*slot.Rate), float32(1)
		if slot.Decays {
			kept -= rate * float32(o.WeightDecay)
		}
		rule(b.of(slot.gradient), b.of(slot.Mean), b.of(slot.Square), b.of(values[b.slot]), clip, kept, rate)
		follow(b.of(averages[b.slot]), b.of(values[b.slot]), averageShare)
	})
	return norm
}

// rule scales the gradients by clip and the values by kept, and moves those at a rate.
type rule func(gradients, means, squares, values []float32, clip, kept, rate float32)

func adam(done float64) rule {
	ofMean, ofSquare := float32(1/(1-math.Pow(beta1, done))), float32(1/(1-math.Pow(beta2, done)))
	return func(gradients, means, squares, values []float32, clip, kept, rate float32) {
		means, squares, values = means[:len(gradients)], squares[:len(gradients)], values[:len(gradients)]
		for i, g := range gradients {
			g *= clip
			mean, square := beta1*means[i]+(1-beta1)*g, beta2*squares[i]+(1-beta2)*g*g
			means[i], squares[i] = mean, square
			values[i] = kept*values[i] - rate*ofMean*mean/(sqrt(square*ofSquare)+epsilon)
		}
	}
}

// adaDelta keeps the mean square of the changes in means.
func adaDelta(gradients, means, squares, values []float32, clip, kept, rate float32) {
	for i, g := range gradients {
		g *= clip
		squares[i] = deltaDecay*squares[i] + (1-deltaDecay)*g*g
		change := g * sqrt((means[i]+deltaEpsilon)/(squares[i]+deltaEpsilon))
		means[i] = deltaDecay*means[i] + (1-deltaDecay)*change*change
		values[i] = kept*values[i] - rate*change
	}
}

// follow moves averages a share of the way to values.
func follow(averages, values []float32, share float32) {
	if share == 1 {
		copy(averages, values)
		return
	}
	for i, value := range values[:len(averages)] {
		averages[i] += share * (value - averages[i])
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
