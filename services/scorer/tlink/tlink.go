// Package tlink is the measures of the i2b2 2012 temporal relation task.
// docs/scoring.md defines them, and says where they part from the official scripts.
package tlink

import (
	"errors"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
)

// maxLinks is the most links that one side of a document may have.
const maxLinks = 500_000

// Score compares the links and the mentions of each document, and sums the counts.
// Both sets must hold the same document ids, each once. Links whose label is not
// temporal are ignored. With nil options it is the tempeval measure, matched by span.
func Score(gold, predicted []*medrelv1.Document, options *medrelv1.TlinkOptions) (*medrelv1.ScoreTlinkResponse, error) {
	counted, err := parseLabels(options.GetLabels())
	if err != nil {
		return nil, err
	}
	if predicted, err = inOrderOf(gold, predicted); err != nil {
		return nil, err
	}
	scores := make([]*medrelv1.TlinkScore, len(gold))
	for i, doc := range gold {
		scores[i], err = scoreDocument(doc, predicted[i], options, counted)
		if f, ok := errors.AsType[*fault.Error](err); ok {
			return nil, f.Reason.Errorf("document %q: %s", doc.GetId(), f.Message)
		} else if err != nil {
			return nil, err
		}
	}
	return metrics.SumTlink(scores), nil
}

// labelSet is the relations whose links count. An empty one holds them all.
type labelSet []temporal.Relation

func (s labelSet) has(r temporal.Relation) bool { return len(s) == 0 || slices.Contains(s, r) }

func parseLabels(labels []string) (set labelSet, _ error) {
	for _, label := range labels {
		r := temporal.Merge(label)
		if r == temporal.Unknown || !strings.EqualFold(label, r.String()) {
			return nil, fault.InvalidRequest.Errorf("%.40q is not a merged label: use BEFORE, AFTER or OVERLAP", label)
		}
		set = append(set, r)
	}
	return set, nil
}

// inOrderOf returns the predicted document for each gold one.
func inOrderOf(gold, predicted []*medrelv1.Document) ([]*medrelv1.Document, error) {
	const advice = "both sets must hold the same ids or file names, each once"
	place := make(map[string]int, len(gold))
	for i, doc := range gold {
		if _, taken := place[doc.GetId()]; taken {
			return nil, fault.InvalidRequest.Errorf("the gold set has document %q twice: %s", doc.GetId(), advice)
		}
		place[doc.GetId()] = i
	}
	ordered := make([]*medrelv1.Document, len(gold))
	for _, doc := range predicted {
		i, known := place[doc.GetId()]
		if !known {
			return nil, fault.InvalidRequest.Errorf("the gold set lacks document %q: %s", doc.GetId(), advice)
		}
		if ordered[i] != nil {
			return nil, fault.InvalidRequest.Errorf("the predictions have document %q twice: %s", doc.GetId(), advice)
		}
		ordered[i] = doc
	}
	if i := slices.Index(ordered, nil); i >= 0 {
		return nil, fault.InvalidRequest.Errorf("the predictions lack document %q: %s", gold[i].GetId(), advice)
	}
	return ordered, nil
}

func scoreDocument(goldDoc, predictedDoc *medrelv1.Document, options *medrelv1.TlinkOptions, counted labelSet) (*medrelv1.TlinkScore, error) {
	gold, err := newSide(goldDoc)
	if err != nil {
		return nil, err
	}
	predicted, err := newSide(predictedDoc)
	if err != nil {
		return nil, err
	}
	if err := matchSpans(gold, predicted); err != nil {
		return nil, err
	}
	var links metrics.Hits
	if bySpan := options.GetMatch() != medrelv1.MentionMatch_MENTION_MATCH_ID; options.GetMetric() == medrelv1.TlinkMetric_TLINK_METRIC_OO {
		links, err = asWritten(gold, predicted, bySpan, options.GetMerge(), counted)
	} else {
		links, err = withClosure(gold, predicted, bySpan, options.GetMetric(), counted)
	}
	score := &medrelv1.TlinkScore{DocumentId: goldDoc.GetId(), Links: links.Score()}
	score.Events, score.ExactEvents = spanScores(gold, predicted, temporal.Event)
	score.Times, score.ExactTimes = spanScores(gold, predicted, temporal.Time)
	return score, err
}

// side is what the gold or the predicted set holds of one document.
type side struct {
	mentions []*mention // the events and times, in file order
	byID     map[string]*mention
	links    []link
}

// link has a temporal label or an empty one. Its ends may be empty too.
type link struct {
	from, to, label string
	relation        temporal.Relation
}

func newSide(doc *medrelv1.Document) (*side, error) {
	if err := limits.CheckMentions(len(doc.GetMentions())); err != nil {
		return nil, err
	}
	if len(doc.GetLinks()) > maxLinks {
		return nil, fault.LimitExceeded.Errorf("it has %d links and the limit is %d: split it", len(doc.GetLinks()), maxLinks)
	}
	s := &side{byID: map[string]*mention{}}
	for i, kind := range temporal.Kinds(doc) {
		m := &mention{Mention: doc.GetMentions()[i], kind: kind, place: i}
		if kind == temporal.Other || s.byID[m.GetId()] != nil {
			continue
		}
		if s.mentions = append(s.mentions, m); m.GetId() != "" {
			s.byID[m.GetId()] = m
		}
	}
	for _, l := range doc.GetLinks() {
		if r := temporal.Merge(l.GetType()); r != temporal.Unknown || l.GetType() == "" {
			s.links = append(s.links, link{l.GetFromId(), l.GetToId(), l.GetType(), r})
		}
	}
	return s, nil
}
