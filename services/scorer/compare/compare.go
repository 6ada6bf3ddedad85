// Package compare says whether one system's F1 really beats another's.
package compare

import (
	"cmp"
	"context"
	"maps"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/services/scorer/cdr"
	"github.com/medrel/medrel/services/scorer/tlink"
)

// DefaultSamples is how many times the documents are drawn, unless a request says.
const DefaultSamples = 10_000

// Systems scores both systems on each document and resamples the documents. The
// reply depends on the seed, and not on the order of the documents.
func Systems(ctx context.Context, req *medrelv1.CompareSystemsRequest) (*medrelv1.CompareSystemsResponse, error) {
	a, err := byDocument(req, req.GetA())
	if err != nil {
		return nil, err
	}
	b, err := byDocument(req, req.GetB())
	if err != nil {
		return nil, err
	}
	documents, answers := make([]outcome, 0, len(a)), 0
	for _, id := range slices.Sorted(maps.Keys(a)) {
		documents = append(documents, outcome{a[id], b[id]})
		answers += a[id].Gold
	}
	if answers == 0 {
		return nil, fault.InvalidRequest.Errorf("the gold set has nothing that this measure counts: check the set, the measure and the type")
	}
	return resample(ctx, documents, cmp.Or(int(req.GetSamples()), DefaultSamples), req.GetSeed())
}

// byDocument returns a system's counts on each gold document.
func byDocument(req *medrelv1.CompareSystemsRequest, predicted []*medrelv1.Document) (map[string]metrics.Hits, error) {
	hits := map[string]metrics.Hits{}
	if req.GetTlink() != nil {
		scores, err := tlink.Score(req.GetGold(), predicted, req.GetTlink())
		for _, doc := range scores.GetDocuments() {
			hits[doc.GetDocumentId()] = metrics.HitsOf(doc.GetLinks())
		}
		return hits, err
	}
	given := byID(predicted)
	for id, gold := range byID(req.GetGold()) {
		s := cdr.Score(gold, given[id], req.GetCdr().GetMeasure(), req.GetCdr().GetType())
		tp := int(s.GetTruePositives())
		hits[id] = metrics.Hits{Predicted: tp + int(s.GetFalsePositives()), Gold: tp + int(s.GetFalseNegatives()), PrecisionHits: tp, RecallHits: tp}
	}
	return hits, nil
}

func byID(documents []*medrelv1.Document) map[string][]*medrelv1.Document {
	groups := map[string][]*medrelv1.Document{}
	for _, doc := range documents {
		groups[doc.GetId()] = append(groups[doc.GetId()], doc)
	}
	return groups
}
