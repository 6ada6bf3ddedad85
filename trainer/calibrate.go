package trainer

import (
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/calibration"
)

// calibrate puts the answers' probabilities in the terms that will be served, and
// returns those. A recipe's threshold is in the terms of the calibration that it
// states, or of none, so one is fitted only where the recipe states neither.
func calibrate(t *medrelv1.Task, answers []answer, stated *medrelv1.Calibration, threshold float32) *medrelv1.Calibration {
	chosen := stated
	if stated == nil && threshold == 0 && !t.GetRelatesMentions() {
		var all []calibration.Answer
		for _, a := range answers {
			for _, score := range a.scored.Scores {
				all = append(all, calibration.Answer{Probability: score.GetProbability(), Holds: a.Holds(score.GetCandidate(), score.GetLabel())})
			}
		}
		chosen = calibration.Fit(all)
	}
	for _, a := range answers {
		calibration.Apply(chosen, a.scored.Scores)
	}
	return chosen
}
