package client

import (
	"context"
	"fmt"
	"iter"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
)

// Annotations returns what the scorer reads of a document, which is none of its words.
func Annotations(doc *medrelv1.Document) *medrelv1.Document {
	kept := &medrelv1.Document{Id: doc.GetId(), Relations: doc.GetRelations()}
	for _, m := range doc.GetMentions() {
		bare := &medrelv1.Mention{Id: m.GetId(), Start: m.GetStart(), End: m.GetEnd(), Type: m.GetType(), ConceptIds: m.GetConceptIds()}
		if _, marked := m.GetAttributes()[temporal.EventAttribute]; marked {
			bare.Attributes = map[string]string{temporal.EventAttribute: ""}
		}
		if temporal.Wordless(m) {
			bare.Text = m.GetText()
		}
		kept.Mentions = append(kept.Mentions, bare)
	}
	for _, l := range doc.GetLinks() {
		kept.Links = append(kept.Links, &medrelv1.Link{Type: l.GetType(), FromId: l.GetFromId(), ToId: l.GetToId()})
	}
	return kept
}

// ScoreCdr scores sets of any size.
func (c *Client) ScoreCdr(ctx context.Context, gold, predicted []*medrelv1.Document, measure medrelv1.CdrMeasure, typ string) (*medrelv1.Score, error) {
	var counts metrics.Counts
	for gold, predicted := range batches(gold, predicted) {
		reply, err := c.scorer.ScoreCdr(ctx, &medrelv1.ScoreCdrRequest{Gold: gold, Predicted: predicted, Measure: measure, Type: typ})
		if err != nil {
			return nil, err
		}
		counts.AddScore(reply.GetScore())
	}
	return counts.Score(), nil
}

// ScoreTlink scores sets of any size.
func (c *Client) ScoreTlink(ctx context.Context, gold, predicted []*medrelv1.Document, options *medrelv1.TlinkOptions) (*medrelv1.ScoreTlinkResponse, error) {
	var documents []*medrelv1.TlinkScore
	for gold, predicted := range batches(gold, predicted) {
		reply, err := c.scorer.ScoreTlink(ctx, &medrelv1.ScoreTlinkRequest{Gold: gold, Predicted: predicted, Options: options})
		if err != nil {
			return nil, err
		}
		documents = append(documents, reply.GetDocuments()...)
	}
	return metrics.SumTlink(documents), nil
}

// ScoreLabels scores sets of any size.
func (c *Client) ScoreLabels(ctx context.Context, gold, predicted []*medrelv1.Document, labelled medrelv1.Labelled) (*medrelv1.ScoreLabelsResponse, error) {
	confusion := metrics.Confusion{}
	for gold, predicted := range batches(gold, predicted) {
		reply, err := c.scorer.ScoreLabels(ctx, &medrelv1.ScoreLabelsRequest{Gold: gold, Predicted: predicted, Labelled: labelled})
		if err != nil {
			return nil, err
		}
		confusion.Add(reply.GetConfusion())
	}
	return confusion.Scores(), nil
}

// CompareSystems makes one call, so the three sets must fit in one request.
func (c *Client) CompareSystems(ctx context.Context, request *medrelv1.CompareSystemsRequest) (*medrelv1.CompareSystemsResponse, error) {
	if size := proto.Size(request); size > limits.RequestBytes {
		return nil, fmt.Errorf("the three sets hold %d MiB of annotations and the limit is %d: compare on fewer documents", size>>20+1, limits.RequestBytes>>20)
	}
	return c.scorer.CompareSystems(ctx, request)
}

// batches cuts both sets into parts that suit a request. A part holds all there is
// of its document ids, and the parts follow the gold set.
func batches(gold, predicted []*medrelv1.Document) iter.Seq2[[]*medrelv1.Document, []*medrelv1.Document] {
	var ids []string
	byID := map[string]*[2][]*medrelv1.Document{}
	for side, set := range [2][]*medrelv1.Document{gold, predicted} {
		for _, doc := range set {
			if byID[doc.GetId()] == nil {
				ids, byID[doc.GetId()] = append(ids, doc.GetId()), new([2][]*medrelv1.Document)
			}
			byID[doc.GetId()][side] = append(byID[doc.GetId()][side], doc)
		}
	}
	return func(yield func(gold, predicted []*medrelv1.Document) bool) {
		var part [2][]*medrelv1.Document
		size := 0
		for i, id := range ids {
			for side, documents := range byID[id] {
				for _, doc := range documents {
					part[side], size = append(part[side], doc), size+proto.Size(doc)
				}
			}
			if size < limits.RequestBytes/8 && i < len(ids)-1 {
				continue
			}
			if !yield(part[0], part[1]) {
				return
			}
			part, size = [2][]*medrelv1.Document{}, 0
		}
	}
}
