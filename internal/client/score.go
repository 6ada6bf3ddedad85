package client

import (
	"context"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/metrics"
)

// Annotations returns what the scorer reads of a document, which is none of its text.
func Annotations(doc *medrelv1.Document) *medrelv1.Document {
	kept := &medrelv1.Document{Id: doc.GetId(), Relations: doc.GetRelations()}
	for _, m := range doc.GetMentions() {
		kept.Mentions = append(kept.Mentions, &medrelv1.Mention{Start: m.GetStart(), End: m.GetEnd(), Type: m.GetType(), ConceptIds: m.GetConceptIds()})
	}
	return kept
}

// ScoreCdr scores sets of any size, in calls that each hold all there is of their documents.
func (c *Client) ScoreCdr(ctx context.Context, gold, predicted []*medrelv1.Document, measure medrelv1.CdrMeasure, typ string) (*medrelv1.Score, error) {
	byID := map[string]*medrelv1.ScoreCdrRequest{}
	for _, doc := range gold {
		if byID[doc.GetId()] == nil {
			byID[doc.GetId()] = &medrelv1.ScoreCdrRequest{}
		}
		byID[doc.GetId()].Gold = append(byID[doc.GetId()].Gold, doc)
	}
	for _, doc := range predicted {
		if both := byID[doc.GetId()]; both != nil {
			both.Predicted = append(both.Predicted, doc)
		}
	}

	var counts metrics.Counts
	request, size, left := &medrelv1.ScoreCdrRequest{Measure: measure, Type: typ}, 0, len(byID)
	for _, both := range byID {
		request.Gold, request.Predicted = append(request.Gold, both.GetGold()...), append(request.Predicted, both.GetPredicted()...)
		size, left = size+proto.Size(both), left-1
		if size < limits.RequestBytes/8 && left > 0 {
			continue
		}
		reply, err := c.scorer.ScoreCdr(ctx, request)
		if err != nil {
			return nil, err
		}
		counts.AddScore(reply.GetScore())
		request, size = &medrelv1.ScoreCdrRequest{Measure: measure, Type: typ}, 0
	}
	return counts.Score(), nil
}
