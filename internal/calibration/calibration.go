// Package calibration makes a network's probabilities mean what they say, by Platt
// scaling: a straight line on their logits. It measures how far they do, too.
package calibration

import (
	"math"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Answer is a probability, and whether what it was given to holds.
type Answer struct {
	Probability float32
	Holds       bool
}

// Apply calibrates scores in place. A nil calibration leaves them as they are.
func Apply(c *medrelv1.Calibration, scores []*medrelv1.CandidateScore) {
	if c == nil {
		return
	}
	for _, score := range scores {
		score.Probability = float32(line{c.GetSlope(), c.GetIntercept()}.at(logit(score.GetProbability())))
	}
}

// Valid reports whether a calibration is nil, or keeps the order of probabilities.
func Valid(c *medrelv1.Calibration) bool {
	const most = 100
	return c == nil || c.GetSlope() > 0 && c.GetSlope() <= most && math.Abs(c.GetIntercept()) <= most
}

// logit is finite, as a float32 can round to 0 or 1.
func logit(probability float32) float64 {
	const nearest = 1.0 / (1 << 24)
	p := min(max(float64(probability), nearest), 1-nearest)
	return math.Log(p / (1 - p))
}

type line struct{ slope, intercept float64 }

func (l line) at(logit float64) float64 { return 1 / (1 + math.Exp(-l.slope*logit-l.intercept)) }
