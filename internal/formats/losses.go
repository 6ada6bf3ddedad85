package formats

import (
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// feature is something that only some annotation formats can hold.
type feature int

const (
	holdsRelations feature = 1 << iota // between concepts
	holdsConcepts
	holdsParts
	holdsProbabilities
	holdsFragments
	holdsEvents
	holdsAssertions
)

// What more than one place reports as left out.
const (
	lostAttributes = "attributes"
	lostUnlinked   = "relations with an end that has no single concept id"
	lostDangling   = "relations with no type, or an end that names no mention"
	lostEvents     = "events"
	lostControls   = "control characters, which became spaces"
)

// annotations makes a format of a function that writes an annotated document. It
// restates relations as the format needs them, and counts what is lost.
func annotations(write func(*output, *medrelv1.Document) error, holds feature) func(*output, *medrelv1.Document, *medrelv1.ExtractResponse) error {
	return func(out *output, doc *medrelv1.Document, result *medrelv1.ExtractResponse) error {
		switch {
		case result != nil:
			doc = annotate(doc, result, result.GetRelatesMentions() || holds&holdsRelations == 0)
			out.omit(lostUnlinked, len(result.GetRelations())-len(doc.GetRelations())-len(doc.GetLinks()))
		case doc.GetSource() != nil:
			out.omit("sources, with their patients", 1)
		}
		out.omit("pairs that are stated not to be related", len(doc.GetNonRelations()))
		text := indexedText{length: utf8.RuneCountInString(doc.GetText())}
		for _, m := range doc.GetMentions() {
			if problem := text.mentionProblem(m); problem != "" {
				return fault.InvalidMention.Errorf("%s", problem)
			}
		}
		if holds&holdsRelations == 0 {
			var unmentioned int
			doc, unmentioned = relationsAsLinks(doc)
			out.omit(lostDangling, unmentioned)
		}
		countLosses(out, doc, holds)
		return write(out, doc)
	}
}

// omitAttributes counts those of a relation that were not written, and names its
// assertion apart, since the relation reads as certain without it.
func (o *output) omitAttributes(attributes map[string]string, written int) {
	lost := len(attributes) - written
	if attributes[assertionKey] != "" {
		o.omit("marks that a relation is only suspected, or ruled out", 1)
		lost--
	}
	o.omit(lostAttributes, lost)
}

func countLosses(out *output, doc *medrelv1.Document, holds feature) {
	lose := func(needs feature, what string, present bool) {
		if present && holds&needs == 0 {
			out.omit(what, 1)
		}
	}
	for _, m := range doc.GetMentions() {
		lose(holdsConcepts, "concept ids", len(m.GetConceptIds()) > 0)
		lose(holdsParts, "the part names of composite mentions", len(m.GetParts()) > 0)
		lose(holdsProbabilities, "probabilities", m.Probability != nil)
		lose(holdsFragments, "the gaps in discontinuous mentions", len(m.GetFragments()) > 0)
		lose(holdsAssertions, "assertions such as negation", m.GetAssertion() > medrelv1.Assertion_ASSERTION_PRESENT)
	}
	for _, link := range doc.GetLinks() {
		lose(holdsProbabilities, "probabilities", link.Probability != nil)
	}
	for range doc.GetEvents() {
		lose(holdsEvents, lostEvents, true)
	}
}
