package calibration

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// Example is some values, and whether what they describe holds.
type Example struct {
	Values []float32
	// Marks number the further things that are true of it, where there are many and each is rare.
	Marks []int32
	Holds bool
}

// Regress is logistic regression, with a penalty on the square of each weight. A mark's weight is
// divided by its spread first. It returns the values' weights, the intercept and then the marks'
// weights, rounded to three places so that a recipe can state them exactly, or nil if the examples are too few.
func Regress(examples []Example, penalty float64, spreads []float64) []float64 {
	count := map[bool]float64{}
	for _, e := range examples {
		count[e.Holds]++
	}
	if min(count[true], count[false]) < Fewest {
		return nil
	}
	// Platt's targets stop short of 0 and 1, which keeps the weights finite when no example is wrong.
	yes, no, width := (count[true]+1)/(count[true]+2), 1/(count[false]+2), len(examples[0].Values)
	var at, gradient []float64
	var loss float64
	evaluate := func(w []float64) {
		if slices.Equal(w, at) {
			return
		}
		at, gradient, loss = slices.Clone(w), make([]float64, len(w)), 0
		for i, weight := range w {
			if i != width {
				loss, gradient[i] = loss+penalty*weight*weight, 2*penalty*weight
			}
		}
		marks, ofMarks := w[width+1:], gradient[width+1:]
		for _, e := range examples {
			z, target := linear(w, e.Values), no
			for _, mark := range e.Marks {
				z += marks[mark] * spreads[mark]
			}
			if e.Holds {
				target = yes
			}
			loss += max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) - target*z
			miss := sigmoid(z) - target
			for i, value := range e.Values {
				gradient[i] += miss * float64(value)
			}
			for _, mark := range e.Marks {
				ofMarks[mark] += miss * spreads[mark]
			}
			gradient[width] += miss
		}
	}
	problem := optimize.Problem{
		Func: func(w []float64) float64 { evaluate(w); return loss },
		Grad: func(to, w []float64) { evaluate(w); copy(to, gradient) },
	}
	// The loss is convex, so a search that can find no lower point has ended at the lowest.
	settings := &optimize.Settings{GradientThreshold: 1e-3, MajorIterations: 200}
	best, _ := optimize.Minimize(problem, make([]float64, width+1+len(spreads)), settings, &optimize.LBFGS{})
	for i, weight := range best.X {
		if i > width {
			weight *= spreads[i-width-1]
		}
		best.X[i] = math.Round(1000*weight) / 1000
	}
	return best.X
}
