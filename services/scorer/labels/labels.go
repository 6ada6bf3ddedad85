// Package labels scores each label of any task, and counts which are taken for which.
package labels

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
)

// end is a span or, where there is none, an id.
type end struct {
	start, end int32
	id         string
}

// item is something that carries labels: a pair, or a mention as its first end.
type item struct {
	document      string
	first, second end
}

// answers holds each item's labels, as a set.
type answers map[item]map[string]bool

func (a answers) add(it item, label string) {
	if a[it] == nil {
		a[it] = map[string]bool{}
	}
	a[it][label] = true
}

// Score compares the labels that the two sets give each item. Documents are matched
// by id, and predictions for a document that gold lacks are ignored. Where an item
// has several labels, those that agree are paired first and the rest in
// alphabetical order, which affects the confusion matrix but no score.
func Score(gold, predicted []*medrelv1.Document, labelled medrelv1.Labelled) *medrelv1.ScoreLabelsResponse {
	right, given, scored := answers{}, answers{}, map[string]bool{}
	for _, doc := range gold {
		scored[doc.GetId()] = true
		right.collect(doc, labelled, right)
	}
	for _, doc := range predicted {
		if scored[doc.GetId()] {
			given.collect(doc, labelled, right)
		}
	}
	confusion := metrics.Confusion{}
	for it, labels := range right {
		confuse(confusion, labels, given[it])
		delete(given, it)
	}
	for _, labels := range given {
		confuse(confusion, nil, labels)
	}
	return confusion.Scores()
}

func (a answers) collect(doc *medrelv1.Document, labelled medrelv1.Labelled, gold answers) {
	switch labelled {
	case medrelv1.Labelled_LABELLED_MENTIONS:
		for _, m := range doc.GetMentions() {
			a.add(item{document: doc.GetId(), first: end{start: m.GetStart(), end: m.GetEnd()}}, m.GetType())
		}
	case medrelv1.Labelled_LABELLED_LINKS, medrelv1.Labelled_LABELLED_TLINKS:
		a.collectLinks(doc, labelled == medrelv1.Labelled_LABELLED_TLINKS, gold)
	default:
		concept := func(id string) end { return end{id: mesh.Bare(id)} }
		for _, r := range doc.GetRelations() {
			a.add(item{doc.GetId(), concept(r.GetHeadId()), concept(r.GetTailId())}, r.GetType())
		}
	}
}

// collectLinks, with merge, turns a link round if gold has its pair only the other way.
func (a answers) collectLinks(doc *medrelv1.Document, merge bool, gold answers) {
	spans := map[string]end{}
	for _, m := range slices.Backward(doc.GetMentions()) { // the first with an id wins
		spans[m.GetId()] = end{start: m.GetStart(), end: m.GetEnd()}
	}
	endOf := func(id string) end {
		if span, ok := spans[id]; ok {
			return span
		}
		return end{id: id}
	}
	for _, l := range doc.GetLinks() {
		if l.GetType() == "" || l.GetFromId() == "" || l.GetToId() == "" {
			continue
		}
		pair := item{doc.GetId(), endOf(l.GetFromId()), endOf(l.GetToId())}
		turned := item{doc.GetId(), pair.second, pair.first}
		switch r := temporal.Merge(l.GetType()); {
		case !merge:
			a.add(pair, l.GetType())
		case r == temporal.Unknown:
		case gold[pair] == nil && gold[turned] != nil:
			a.add(turned, r.Inverse().String())
		default:
			a.add(pair, r.String())
		}
	}
}

func confuse(confusion metrics.Confusion, gold, predicted map[string]bool) {
	for label := range gold {
		if predicted[label] {
			confusion[metrics.Cell{Gold: label, Predicted: label}]++
		}
	}
	missed, wrong := without(gold, predicted), without(predicted, gold)
	for i := range max(len(missed), len(wrong)) {
		var cell metrics.Cell
		if i < len(missed) {
			cell.Gold = missed[i]
		}
		if i < len(wrong) {
			cell.Predicted = wrong[i]
		}
		confusion[cell]++
	}
}

func without(labels, others map[string]bool) (left []string) {
	for label := range labels {
		if !others[label] {
			left = append(left, label)
		}
	}
	slices.Sort(left)
	return left
}
