package evaluation

import (
	"cmp"
	"slices"

	"github.com/medrel/medrel/internal/decision"
)

// Point is what one threshold scores.
type Point struct{ Recall, Precision float64 }

// Curve is the precision-recall curve, as the threshold falls.
type Curve struct {
	// Points are thinned to what a chart can show.
	Points []Point
	// AveragePrecision is the area under all of them.
	AveragePrecision float64
}

// Curve takes one threshold for all labels. What the wording rules out is reported
// at none, so recall may end short of 1.
func (a *Analysis) Curve() (curve Curve) {
	var ranked []claim
	stated := 0
	for _, p := range a.pairs {
		for _, c := range p.claims {
			stated += count(c.stated)
			if c.answer != nil && !decision.RulesOut(c.answer.GetAssertion()) {
				ranked = append(ranked, c)
			}
		}
	}
	slices.SortFunc(ranked, func(a, b claim) int { return cmp.Compare(b.answer.GetProbability(), a.answer.GetProbability()) })

	const finest = 0.002
	var previous, drawn Point
	right := 0
	for i, c := range ranked {
		right += count(c.stated)
		last := i == len(ranked)-1
		if !last && ranked[i+1].answer.GetProbability() == c.answer.GetProbability() {
			continue
		}
		at := Point{float64(right) / float64(max(stated, 1)), float64(right) / float64(i+1)}
		curve.AveragePrecision += (at.Recall - previous.Recall) * at.Precision
		if previous = at; last || max(at.Recall-drawn.Recall, drawn.Precision-at.Precision) >= finest || curve.Points == nil {
			curve.Points, drawn = append(curve.Points, at), at
		}
	}
	return curve
}
