package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/task"
)

// Evaluation is how a model did on a corpus, with its mentions from one source.
type Evaluation struct {
	// Pairs is the number of candidate pairs of concepts that the model scored.
	Pairs  int
	Scores []metrics.Named
	// Results has, for a task that relates concepts, each document of the corpus and
	// its response, with the pairs that were not reported in HeldBack. A document
	// with no mentions to give has no response.
	Results []Result
	// KnowledgeVersion is the digest of the snapshot that the model read, if it read one.
	KnowledgeVersion string
}

// FindsMentions says whether a model can be run on raw text.
func FindsMentions(manifest *medrelv1.Manifest) bool {
	return (manifest.GetFamily() == "document" || bundle.HasNames(manifest)) && !task.GivenPairs(manifest.GetTask())
}

// Evaluate runs a model once over an annotated corpus, and scores what a default
// request reports. A document that fails is an error, since leaving it out would change the figures.
// Knowledge from the corpus's own articles is left out, unless choice, which may be nil, keeps it.
func (c *Client) Evaluate(
	ctx context.Context, model *medrelv1.Model, corpus []*medrelv1.Document, entities medrelv1.EntitySource, choice *medrelv1.KnowledgeChoice,
) (*Evaluation, error) {
	manifest := model.GetManifest()
	if manifest.GetTask().GetRelatesMentions() {
		return c.evaluateLinks(ctx, model, corpus, entities)
	}
	request := &medrelv1.ExtractRequest{Model: model.GetVersion(), Entities: entities, Knowledge: knowledge.LeavingOut(choice, corpus), Explain: true}
	if !slices.ContainsFunc(manifest.GetFeatures(), knowledge.IsFeature) {
		// They would go with every document, and a request may name only so many.
		request.Knowledge.LeftOutArticles = nil
	}
	evaluation, err := c.answer(ctx, manifest.GetTask(), corpus, request)
	if err != nil {
		return nil, err
	}
	evaluation.Scores, err = c.scoreConcepts(ctx, manifest.GetTask(), evaluation.Results, entities == medrelv1.EntitySource_ENTITY_SOURCE_GIVEN)
	return evaluation, err
}

// answer returns an Evaluation with all but its scores.
func (c *Client) answer(ctx context.Context, t *medrelv1.Task, corpus []*medrelv1.Document, request *medrelv1.ExtractRequest) (*Evaluation, error) {
	given := request.GetEntities() == medrelv1.EntitySource_ENTITY_SOURCE_GIVEN
	evaluation := &Evaluation{}
	var asked []*medrelv1.Document
	for _, doc := range corpus {
		if given && len(doc.GetMentions()) == 0 {
			evaluation.Results = append(evaluation.Results, Result{Document: doc})
		} else {
			asked = append(asked, doc)
		}
	}
	if len(asked) == 0 || !slices.ContainsFunc(corpus, func(doc *medrelv1.Document) bool { return len(doc.GetMentions())+len(doc.GetRelations()) > 0 }) {
		return nil, errors.New("the corpus has no mentions to compare with: give an annotated one, such as a PubTator file")
	}

	snapshots := map[string]bool{}
	for result, err := range c.Extract(ctx, Each(asked), request) {
		if err := cmp.Or(err, result.Failure); err != nil {
			return nil, err
		}
		if !result.Response.GetSkipped() {
			evaluation.KnowledgeVersion = result.Response.GetKnowledgeVersion()
			if snapshots[evaluation.KnowledgeVersion] = true; len(snapshots) > 1 {
				return nil, errors.New("the current knowledge changed during the evaluation: run it again, or name one snapshot")
			}
		}
		keepLabelled(t, result)
		evaluation.Pairs += linkedPairs(result.Response)
		evaluation.Results = append(evaluation.Results, result)
	}
	return evaluation, nil
}

func (c *Client) scoreConcepts(ctx context.Context, t *medrelv1.Task, results []Result, given bool) (scores []metrics.Named, err error) {
	var gold, predicted []*medrelv1.Document
	for i, result := range results {
		right, found := forScoring(t, result.Document), forScoring(t, formats.Annotate(result.Document, result.Response))
		// Documents are scored by their places, since a corpus may use an id twice.
		right.Id, found.Id = strconv.Itoa(i), strconv.Itoa(i)
		gold, predicted = append(gold, right), append(predicted, found)
	}

	var labels []string
	for _, relation := range t.GetRelations() {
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
		{"mentions", medrelv1.CdrMeasure_CDR_MEASURE_MENTION, t.GetEntityTypes()},
		{"ids", medrelv1.CdrMeasure_CDR_MEASURE_ID, t.GetEntityTypes()},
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
		scores = append(scores, metrics.Named{Name: m.name, Score: all.Score()})
		if len(each) > 1 {
			scores = append(scores, each...)
		}
		if given {
			if len(labels) > 1 {
				scores = append(scores, fromTypesAlone(t, results, all.Score()))
			}
			break
		}
	}
	return scores, nil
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
		if task.Swapped(t, r.GetType()) == r.GetType() && r.GetHeadId() > r.GetTailId() {
			kept.Relations[i] = &medrelv1.ConceptRelation{Type: r.GetType(), HeadId: r.GetTailId(), TailId: r.GetHeadId()}
		}
	}
	return kept
}

// linkedPairs counts the pairs that a corpus could state: those of two concept ids.
func linkedPairs(response *medrelv1.ExtractResponse) int {
	pairs := map[[2]int32]bool{}
	for _, r := range slices.Concat(response.GetRelations(), response.GetHeldBack()) {
		if response.GetEntities()[r.GetHead()].GetConceptId() != "" && response.GetEntities()[r.GetTail()].GetConceptId() != "" {
			pairs[[2]int32{r.GetHead(), r.GetTail()}] = true
		}
	}
	return len(pairs)
}
