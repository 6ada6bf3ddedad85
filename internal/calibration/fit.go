package calibration

import (
	"math"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Fewest is how many answers that hold, and how many that do not, a fit needs. On
// fewer it would follow their noise.
const Fewest = 25

// Fit returns the calibration under which the answers are most likely. It is
// rounded to three places, so that a recipe can state it exactly. It is nil if the
// answers are too few, or if a higher probability holds no more often.
func Fit(answers []Answer) *medrelv1.Calibration {
	var yes, no float64
	for _, a := range answers {
		if a.Holds {
			yes++
		} else {
			no++
		}
	}
	if min(yes, no) < Fewest {
		return nil
	}
	// Platt's targets stop short of 0 and 1, which keeps the slope finite when no answer is wrong.
	all := make(points, len(answers))
	for i, a := range answers {
		if all[i] = (point{logit(a.Probability), 1 / (no + 2)}); a.Holds {
			all[i].target = (yes + 1) / (yes + 2)
		}
	}
	best := all.fit(line{0, math.Log(yes / no)})
	round := func(x float64) float64 { return math.Round(1000*x) / 1000 }
	if c := (&medrelv1.Calibration{Slope: round(best.slope), Intercept: round(best.intercept)}); Valid(c) {
		return c
	}
	return nil
}

type (
	point  struct{ logit, target float64 }
	points []point
)

// fit is Newton's method. A step is halved until it lowers the loss, and one that never does is the last.
func (all points) fit(l line) line {
	loss, step := all.loss(l), all.newton(l)
	for size := 1.0; size > 1e-6; {
		next := line{l.slope + size*step.slope, l.intercept + size*step.intercept}
		if lower := all.loss(next); lower < loss-1e-9 {
			l, loss, step, size = next, lower, all.newton(next), 1
		} else {
			size /= 2
		}
	}
	return l
}

// loss is the cross-entropy.
func (all points) loss(l line) (sum float64) {
	for _, p := range all {
		z := l.slope*p.logit + l.intercept
		sum += max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) - p.target*z
	}
	return sum
}

// newton solves hessian × step = -gradient. If all the logits are equal, there is no step.
func (all points) newton(l line) line {
	var gs, gi, hss, hsi, hii float64
	for _, p := range all {
		q := l.at(p.logit)
		miss, weight := q-p.target, q*(1-q)
		gs, gi = gs+miss*p.logit, gi+miss
		hss, hsi, hii = hss+weight*p.logit*p.logit, hsi+weight*p.logit, hii+weight
	}
	determinant := hss*hii - hsi*hsi
	if determinant <= 1e-9*hss*hii {
		return line{}
	}
	return line{(hsi*gi - hii*gs) / determinant, (hsi*gs - hss*gi) / determinant}
}
