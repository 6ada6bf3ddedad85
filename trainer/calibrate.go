package trainer

import (
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/calibration"
)

// calibrate puts the answers' probabilities in the terms that will be served, and
// returns those. A recipe's threshold is in the terms of the calibration that it
// states, or of none, so one is fitted only where the recipe states neither.
func (r *Run) calibrate(answers []answer) *medrelv1.Calibration {
	chosen := proto.CloneOf(r.recipe.Training.Calibration)
	if chosen == nil && r.recipe.Training.Threshold == 0 && !r.data.manifest.GetTask().GetRelatesMentions() {
		var all []calibration.Answer
		for _, a := range answers {
			contexts := make([]calibration.Context, len(a.scored.Scores))
			if r.recipe.WeighsContext() {
				contexts = calibration.Contexts(r.prior().features, a.scored.Candidates, a.scored.Scores)
			}
			for i, score := range a.scored.Scores {
				all = append(all, calibration.Answer{
					Probability: score.GetProbability(), Holds: a.Holds(score.GetCandidate(), score.GetLabel()), Context: contexts[i],
				})
			}
		}
		chosen = calibration.Fit(all)
	}
	if chosen.GetPrior() != 0 {
		chosen.PriorWeights, chosen.Clues = r.prior().features, len(r.prior().clues) > 0
	}
	for _, a := range answers {
		calibration.Apply(chosen, a.scored.Candidates, a.scored.Scores)
	}
	return chosen
}
