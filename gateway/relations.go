package gateway

import (
	"cmp"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// respond decides which of a document's scored candidates are reported.
func respond(
	req *medrelv1.ExtractRequest, model *medrelv1.Model, sentences []*medrelv1.Span, paired *medrelv1.GenerateResponse, scores []*medrelv1.CandidateScore,
) *medrelv1.ExtractResponse {
	scores = slices.DeleteFunc(scores, func(score *medrelv1.CandidateScore) bool {
		if req.Threshold != nil {
			return score.GetProbability() < req.GetThreshold()
		}
		return score.GetProbability() < model.GetManifest().GetThresholds()[score.GetLabel()]
	})
	return &medrelv1.ExtractResponse{
		DocumentId: req.GetDocument().GetId(), Model: model.GetName(), ModelVersion: model.GetVersion(),
		Mentions: paired.GetMentions(), Entities: paired.GetEntities(),
		Relations: relations(req.GetDocument().GetText(), sentences, paired.GetCandidates(), scores),
	}
}

// relations returns the scored candidates as relations, most probable first.
func relations(text string, sentences []*medrelv1.Span, candidates []*medrelv1.Candidate, scores []*medrelv1.CandidateScore) []*medrelv1.Relation {
	if len(scores) == 0 {
		return nil
	}
	characters := []rune(text)
	quoted := make([]*medrelv1.Evidence, len(sentences))
	found := make([]*medrelv1.Relation, len(scores))
	for i, score := range scores {
		candidate := candidates[score.GetCandidate()]
		found[i] = &medrelv1.Relation{Type: score.GetLabel(), Head: candidate.GetHead(), Tail: candidate.GetTail(), Probability: score.GetProbability()}
		for _, s := range score.GetEvidence() {
			if quoted[s] == nil {
				start, end := sentences[s].GetStart(), sentences[s].GetEnd()
				quoted[s] = &medrelv1.Evidence{Start: start, End: end, Text: string(characters[start:end])}
			}
			found[i].Evidence = append(found[i].Evidence, quoted[s])
		}
	}
	slices.SortStableFunc(found, func(a, b *medrelv1.Relation) int { return cmp.Compare(b.GetProbability(), a.GetProbability()) })
	return found
}
