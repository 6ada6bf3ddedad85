package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/internal/temporal"
)

// evaluateLinks is Evaluate for a task that relates mentions.
func (c *Client) evaluateLinks(ctx context.Context, model *medrelv1.Model, corpus []*medrelv1.Document, entities medrelv1.EntitySource) (*Evaluation, error) {
	if !slices.ContainsFunc(corpus, func(doc *medrelv1.Document) bool { return len(doc.GetLinks()) > 0 }) {
		return nil, errors.New("the corpus has no links to compare with: give an annotated one, such as i2b2 XML or brat files")
	}
	t, given := model.GetManifest().GetTask(), entities == medrelv1.EntitySource_ENTITY_SOURCE_GIVEN
	request := &medrelv1.ExtractRequest{Model: model.GetVersion(), Entities: entities}
	if task.GivenPairs(t) {
		request.Pairs = medrelv1.PairSource_PAIR_SOURCE_GIVEN
	}
	var gold, predicted, baseline []*medrelv1.Document
	for result, err := range c.Extract(ctx, Each(corpus), request) {
		if err := cmp.Or(err, result.Failure); err != nil {
			return nil, err
		}
		right, found := Annotations(result.Document), Annotations(formats.Annotate(result.Document, result.Response))
		right.Id, found.Id = strconv.Itoa(len(gold)), strconv.Itoa(len(gold))
		gold, predicted, baseline = append(gold, right), append(predicted, found), append(baseline, overlapInTurn(right))
	}
	if !t.GetTemporal() {
		scores, err := c.ScoreLabels(ctx, gold, predicted, medrelv1.Labelled_LABELLED_LINKS)
		return &Evaluation{Scores: []metrics.Named{{Name: "relations", Score: scores.GetMicro()}}}, err
	}

	match := medrelv1.MentionMatch_MENTION_MATCH_SPAN
	if given {
		match = medrelv1.MentionMatch_MENTION_MATCH_ID
	}
	all, err1 := c.ScoreTlink(ctx, gold, predicted, &medrelv1.TlinkOptions{Match: match})
	order, err2 := c.ScoreTlink(ctx, gold, predicted, &medrelv1.TlinkOptions{Match: match, Labels: []string{"BEFORE", "AFTER"}})
	scores := []metrics.Named{hitRow("relations", all.GetOverall().GetLinks()), hitRow("relations/order", order.GetOverall().GetLinks())}
	if !given {
		scores = append(scores, hitRow("events", all.GetOverall().GetEvents()), hitRow("times", all.GetOverall().GetTimes()))
		return &Evaluation{Scores: scores}, cmp.Or(err1, err2)
	}
	plain, err3 := c.ScoreTlink(ctx, gold, baseline, &medrelv1.TlinkOptions{Match: match})
	return &Evaluation{Scores: append(scores, hitRow("baseline", plain.GetOverall().GetLinks()))}, cmp.Or(err1, err2, err3)
}

// hitRow counts as true positives the predictions that gold bears out.
func hitRow(name string, s *medrelv1.HitScore) metrics.Named {
	return metrics.Named{Name: name, Score: &medrelv1.Score{
		Precision: s.GetPrecision(), Recall: s.GetRecall(), F1: s.GetF1(), TruePositives: int32(s.GetPrecisionHits()),
		FalsePositives: int32(s.GetPredicted() - s.GetPrecisionHits()), FalseNegatives: int32(s.GetGold() - s.GetRecallHits()),
	}}
}

// overlapInTurn is the baseline that links each of a document's events to the next as OVERLAP.
func overlapInTurn(gold *medrelv1.Document) *medrelv1.Document {
	isMarked := func(m *medrelv1.Mention) bool { _, marked := m.GetAttributes()[temporal.EventAttribute]; return marked }
	// A brat corpus marks the times that are on its timeline as events too.
	anyMarked := slices.ContainsFunc(gold.GetMentions(), isMarked)
	var events []*medrelv1.Mention
	for i, kind := range temporal.Kinds(gold) {
		if m := gold.GetMentions()[i]; isMarked(m) || !anyMarked && kind != temporal.Other {
			events = append(events, m)
		}
	}
	slices.SortStableFunc(events, func(a, b *medrelv1.Mention) int { return int(cmp.Or(a.GetStart()-b.GetStart(), a.GetEnd()-b.GetEnd())) })
	linked := &medrelv1.Document{Id: gold.GetId(), Mentions: gold.GetMentions()}
	for i := 1; i < len(events); i++ {
		linked.Links = append(linked.Links, &medrelv1.Link{Type: temporal.Overlap.String(), FromId: events[i-1].GetId(), ToId: events[i].GetId()})
	}
	return linked
}
