// Package calibration makes a network's probabilities mean what they say, by a logistic
// regression on their logits and their context. It measures how far they do, too.
package calibration

import (
	"fmt"
	"math"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Answer is a probability, and whether what it was given to holds.
type Answer struct {
	Probability float32
	Holds       bool
	Context
}

// Context is what a Calibration weighs beside a probability. Its zero value weighs nothing.
type Context struct{ Rival, Narrower, Prior float64 }

// Apply calibrates a document's scores in place. A nil calibration leaves them as they are.
func Apply(c *medrelv1.Calibration, candidates []*medrelv1.Candidate, scores []*medrelv1.CandidateScore) {
	if c == nil {
		return
	}
	for i, around := range Contexts(c.GetPriorWeights(), candidates, scores) {
		scores[i].Probability = float32(sigmoid(c.GetSlope()*logit(scores[i].GetProbability()) + c.GetIntercept() +
			c.GetRival()*around.Rival + c.GetNarrower()*around.Narrower + c.GetPrior()*around.Prior))
	}
}

// Contexts returns that of each score. Without weights, each prior is 0.
func Contexts(priorWeights []float64, candidates []*medrelv1.Candidate, scores []*medrelv1.CandidateScore) []Context {
	// Both start at 0: a finding can crowd out others, but the lack of one is no evidence for any.
	rivals, narrower := map[int32]float64{}, make([]float64, len(candidates))
	for _, score := range scores {
		c, z := candidates[score.GetCandidate()], logit(score.GetProbability())
		rivals[c.GetPassage()] = max(rivals[c.GetPassage()], z)
		for _, broader := range c.GetBroader() {
			narrower[broader] = max(narrower[broader], sigmoid(z/2))
		}
	}
	contexts := make([]Context, len(scores))
	for i, score := range scores {
		c := candidates[score.GetCandidate()]
		contexts[i] = Context{Rival: rivals[c.GetPassage()], Narrower: narrower[score.GetCandidate()]}
		if len(priorWeights) > 0 {
			contexts[i].Prior = linear(priorWeights, c.GetFeatures()) + float64(c.GetClues())
		}
	}
	return contexts
}

// Terms lists the weights that a recipe would state.
func Terms(c *medrelv1.Calibration) string {
	terms := fmt.Sprintf("slope: %g, intercept: %g", c.GetSlope(), c.GetIntercept())
	if c.GetRival() != 0 || c.GetNarrower() != 0 || c.GetPrior() != 0 {
		terms += fmt.Sprintf(", rival: %g, narrower: %g, prior: %g", c.GetRival(), c.GetNarrower(), c.GetPrior())
	}
	return terms
}

// Bounds says what Valid asks for.
const Bounds = "a slope above 0, and no number beyond 100 either way"

// Valid reports whether a calibration is nil, or within Bounds.
func Valid(c *medrelv1.Calibration) bool {
	numbers := append([]float64{c.GetSlope(), c.GetIntercept(), c.GetRival(), c.GetNarrower(), c.GetPrior()}, c.GetPriorWeights()...)
	return c == nil || c.GetSlope() > 0 && !slices.ContainsFunc(numbers, func(x float64) bool { return math.IsNaN(x) || math.Abs(x) > 100 })
}

// logit is finite, as a float32 can round to 0 or 1.
func logit(probability float32) float64 {
	const nearest = 1.0 / (1 << 24)
	p := min(max(float64(probability), nearest), 1-nearest)
	return math.Log(p / (1 - p))
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// linear takes a weight for each value, and then an intercept.
func linear(weights []float64, values []float32) float64 {
	sum := weights[len(values)]
	for i, value := range values {
		sum += weights[i] * float64(value)
	}
	return sum
}
