package document

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// CheckPieces fails unless the lists of pieces are of one length.
func CheckPieces(pieces *medrelv1.Pieces) error {
	n := len(pieces.GetIds())
	if len(pieces.GetStarts()) != n || len(pieces.GetEnds()) != n || len(pieces.GetContinues()) != n {
		return fault.InvalidRequest.Errorf("the lists of pieces differ in length")
	}
	return nil
}

// CheckStep fails unless a model can score the step.
func CheckStep(model *medrelv1.Manifest, step *medrelv1.RelateStep) error {
	mentions := step.GetMentions()
	if len(mentions) > 0 && len(step.GetSentences()) == 0 {
		return fault.InvalidRequest.Errorf("there are mentions but no sentences")
	}
	unfit := func(i int32) bool {
		return i < 0 || int(i) >= len(mentions) || !slices.Contains(model.GetTask().GetEntityTypes(), mentions[i].GetType())
	}
	for c, candidate := range step.GetCandidates() {
		heads, tails := candidate.GetHeadMentions(), candidate.GetTailMentions()
		if len(candidate.GetFeatures()) != len(model.GetFeatures()) {
			return fault.InvalidRequest.Errorf("candidate %d has %d features, and the model reads %d", c, len(candidate.GetFeatures()), len(model.GetFeatures()))
		}
		if len(heads) == 0 || len(heads) != len(tails) || slices.ContainsFunc(heads, unfit) || slices.ContainsFunc(tails, unfit) ||
			candidate.ReadAround != nil && unfit(candidate.GetReadAround()) {
			return fault.InvalidRequest.Errorf("candidate %d must have pairs of mentions of the task's types", c)
		}
	}
	return nil
}
