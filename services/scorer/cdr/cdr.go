// Package cdr is the measure of the BioCreative V chemical-disease relation task.
package cdr

import (
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
	"github.com/medrel/medrel/internal/metrics"
)

// defaultRelation is the label that the task scores.
const defaultRelation = "CID"

// answer is one thing that a document is said to hold. A measure fills the fields
// that it compares.
type answer struct {
	document, typ string
	first, second string
	start, end    int32
}

// Score compares the two sets of answers, micro-averaged. Documents are matched by
// id, and predictions for a document that gold lacks are ignored. Only the relation
// label or entity type typ counts; if it is empty, "CID" or every entity type does.
func Score(gold, predicted []*medrelv1.Document, measure medrelv1.CdrMeasure, typ string) *medrelv1.Score {
	right, given := map[answer]bool{}, map[answer]bool{}
	scored := make(map[string]bool, len(gold))
	for _, doc := range gold {
		scored[doc.GetId()] = true
		collect(right, doc, measure, typ)
	}
	for _, doc := range predicted {
		if scored[doc.GetId()] {
			collect(given, doc, measure, typ)
		}
	}
	hits := 0
	for a := range given {
		if right[a] {
			hits++
		}
	}
	return metrics.FromCounts(hits, len(given)-hits, len(right)-hits)
}

func collect(answers map[answer]bool, doc *medrelv1.Document, measure medrelv1.CdrMeasure, typ string) {
	if measure != medrelv1.CdrMeasure_CDR_MEASURE_MENTION && measure != medrelv1.CdrMeasure_CDR_MEASURE_ID {
		if typ == "" {
			typ = defaultRelation
		}
		for _, r := range doc.GetRelations() {
			if r.GetType() == typ {
				answers[answer{document: doc.GetId(), first: mesh.Bare(r.GetHeadId()), second: mesh.Bare(r.GetTailId())}] = true
			}
		}
		return
	}
	for _, m := range doc.GetMentions() {
		switch {
		case typ != "" && m.GetType() != typ:
		case measure == medrelv1.CdrMeasure_CDR_MEASURE_MENTION:
			answers[answer{document: doc.GetId(), typ: m.GetType(), start: m.GetStart(), end: m.GetEnd()}] = true
		default:
			for _, id := range m.GetConceptIds() {
				answers[answer{document: doc.GetId(), typ: m.GetType(), first: mesh.Bare(id)}] = true
			}
		}
	}
}
