package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/task"
)

// Evaluation is how a model did on a corpus, with its mentions from one source.
type Evaluation struct {
	// Pairs is the number of candidate pairs of concepts that the model scored.
	Pairs  int
	Scores []metrics.Named
}

// FindsMentions says whether a model can be run on raw text.
func FindsMentions(manifest *medrelv1.Manifest) bool {
	return manifest.GetFamily() == "document" && !task.GivenPairs(manifest.GetTask())
}

// Evaluate runs a model over an annotated corpus and scores it at its own
// thresholds. A document that fails is an error, since leaving it out would change the figures.
func (c *Client) Evaluate(ctx context.Context, model *medrelv1.Model, corpus []*medrelv1.Document, entities medrelv1.EntitySource) (*Evaluation, error) {
	manifest := model.GetManifest()
	if manifest.GetTask().GetRelatesMentions() {
		return c.evaluateLinks(ctx, model, corpus, entities)
	}
	given := entities == medrelv1.EntitySource_ENTITY_SOURCE_GIVEN
	var gold, predicted []*medrelv1.Document
	// Documents are scored by their places, since a corpus may use an id twice.
	add := func(right, found *medrelv1.Document) {
		right, found = forScoring(manifest.GetTask(), right), forScoring(manifest.GetTask(), found)
		right.Id, found.Id = strconv.Itoa(len(gold)), strconv.Itoa(len(gold))
		gold, predicted = append(gold, right), append(predicted, found)
	}
	var asked []*medrelv1.Document
	for _, doc := range corpus {
		if given && len(doc.GetMentions()) == 0 {
			add(doc, nil)
		} else {
			asked = append(asked, doc)
		}
	}
	if len(asked) == 0 || !slices.ContainsFunc(corpus, func(doc *medrelv1.Document) bool { return len(doc.GetMentions())+len(doc.GetRelations()) > 0 }) {
		return nil, errors.New("the corpus has no mentions to compare with: give an annotated one, such as a PubTator file")
	}

	evaluation := &Evaluation{}
	everyPair := &medrelv1.ExtractRequest{Model: model.GetVersion(), Entities: entities, Threshold: new(float32)}
	for result, err := range c.Extract(ctx, Each(asked), everyPair) {
		if err != nil {
			return nil, err
		}
		if result.Failure != nil {
			return nil, result.Failure
		}
		evaluation.Pairs += linkedPairs(result.Response)
		result.Response.Relations = slices.DeleteFunc(result.Response.GetRelations(), func(r *medrelv1.Relation) bool {
			return r.GetProbability() < manifest.GetThresholds()[r.GetType()]
		})
		add(result.Document, formats.Annotate(result.Document, result.Response))
	}

	var labels []string
	for _, relation := range manifest.GetTask().GetRelations() {
		if !slices.Contains(labels, relation.GetLabel()) {
			labels = append(labels, relation.GetLabel())
		}
	}
	for _, m := range []struct {
		name    string
		measure medrelv1.CdrMeasure
		types   []string
	}{
		{"relations", medrelv1.CdrMeasure_CDR_MEASURE_RELATION, labels},
		{"mentions", medrelv1.CdrMeasure_CDR_MEASURE_MENTION, manifest.GetTask().GetEntityTypes()},
		{"ids", medrelv1.CdrMeasure_CDR_MEASURE_ID, manifest.GetTask().GetEntityTypes()},
	} {
		var all metrics.Counts
		var each []metrics.Named
		for _, typ := range m.types {
			score, err := c.ScoreCdr(ctx, gold, predicted, m.measure, typ)
			if err != nil {
				return nil, err
			}
			all.AddScore(score)
			each = append(each, metrics.Named{Name: m.name + "/" + typ, Score: score})
		}
		evaluation.Scores = append(evaluation.Scores, metrics.Named{Name: m.name, Score: all.Score()})
		if len(each) > 1 {
			evaluation.Scores = append(evaluation.Scores, each...)
		}
		if given {
			break
		}
	}
	return evaluation, nil
}

// Choose keeps the documents with the ids in only, if there are any, and leaves
// out those in except. An id that the corpus lacks is an error.
func Choose(corpus []*medrelv1.Document, only, except []string) ([]*medrelv1.Document, error) {
	for _, id := range slices.Concat(only, except) {
		if !slices.ContainsFunc(corpus, func(doc *medrelv1.Document) bool { return doc.GetId() == id }) {
			return nil, fmt.Errorf("the corpus has no document %q", id)
		}
	}
	return slices.DeleteFunc(slices.Clone(corpus), func(doc *medrelv1.Document) bool {
		return len(only) > 0 && !slices.Contains(only, doc.GetId()) || slices.Contains(except, doc.GetId())
	}), nil
}

// Each yields documents that are in memory already.
func Each(documents []*medrelv1.Document) Documents {
	return func(yield func(*medrelv1.Document, error) bool) {
		for _, doc := range documents {
			if !yield(doc, nil) {
				return
			}
		}
	}
}

// forScoring is Annotations, with the ids of each symmetric relation in one order.
func forScoring(t *medrelv1.Task, doc *medrelv1.Document) *medrelv1.Document {
	kept := Annotations(doc)
	kept.Relations = slices.Clone(kept.GetRelations())
	for i, r := range kept.GetRelations() {
		symmetric := slices.ContainsFunc(t.GetRelations(), func(own *medrelv1.RelationType) bool { return own.GetLabel() == r.GetType() && own.GetSymmetric() })
		if symmetric && r.GetHeadId() > r.GetTailId() {
			kept.Relations[i] = &medrelv1.ConceptRelation{Type: r.GetType(), HeadId: r.GetTailId(), TailId: r.GetHeadId()}
		}
	}
	return kept
}

// linkedPairs counts the pairs that a corpus could state: those of two concept ids.
func linkedPairs(response *medrelv1.ExtractResponse) int {
	pairs := map[[2]int32]bool{}
	for _, r := range response.GetRelations() {
		if response.GetEntities()[r.GetHead()].GetConceptId() != "" && response.GetEntities()[r.GetTail()].GetConceptId() != "" {
			pairs[[2]int32{r.GetHead(), r.GetTail()}] = true
		}
	}
	return len(pairs)
}
