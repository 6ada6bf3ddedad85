package pairing

import (
	"cmp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/temporal"
	"github.com/medrel/medrel/services/candidates/concept"
)

// maxMentionCharacters bounds the summed length of a document's mentions, which
// may overlap and each carry their text.
const maxMentionCharacters = 4 * limits.Characters

// canonicalMentions returns checked copies of the mentions in text order, with
// those of one span and type merged, unless links could tell them apart by id.
func canonicalMentions(t *medrelv1.Task, text []rune, given []*medrelv1.Mention) ([]*medrelv1.Mention, error) {
	if err := checkMentions(text, given); err != nil {
		return nil, err
	}
	type identity struct {
		start, end int32
		entityType string
		id         string
	}
	duplicates := map[identity][]*medrelv1.Mention{}
	anyKnown := false
	kinds := make([]temporal.Kind, len(given))
	if t.GetTemporal() {
		kinds = temporal.Kinds(&medrelv1.Document{Mentions: given})
	}
	for i, m := range given {
		entityType, known := taskType(t, cmp.Or(kinds[i].Type(), m.GetType()))
		anyKnown = anyKnown || known
		id := identity{start: m.GetStart(), end: m.GetEnd(), entityType: entityType}
		if t.GetRelatesMentions() {
			id.id = m.GetId()
		}
		duplicates[id] = append(duplicates[id], m)
	}
	if len(given) > 0 && !anyKnown {
		return nil, fault.InvalidMention.Errorf("none of the document's %d mentions has a type that the model reads (%s): use those types, or let the model find the mentions",
			len(given), strings.Join(t.GetEntityTypes(), ", "))
	}
	mentions := make([]*medrelv1.Mention, 0, len(duplicates))
	for id, same := range duplicates {
		m := &medrelv1.Mention{
			Start: id.start, End: id.end, Type: id.entityType, Text: string(text[id.start:id.end]),
			Assertion: agreedAssertion(same), Probability: highestProbability(same),
		}
		first := slices.MinFunc(same, func(a, b *medrelv1.Mention) int { return cmp.Compare(a.GetId(), b.GetId()) })
		m.Id, m.Attributes, m.Fragments = first.GetId(), first.GetAttributes(), first.GetFragments()
		m.ConceptIds, m.Parts = concept.Of(same...)
		mentions = append(mentions, m)
	}
	slices.SortFunc(mentions, func(a, b *medrelv1.Mention) int {
		return cmp.Or(cmp.Compare(a.GetStart(), b.GetStart()), cmp.Compare(a.GetEnd(), b.GetEnd()), cmp.Compare(a.GetType(), b.GetType()), cmp.Compare(a.GetId(), b.GetId()))
	})
	return mentions, nil
}

func checkMentions(text []rune, given []*medrelv1.Mention) error {
	if err := limits.CheckMentions(len(given)); err != nil {
		return err
	}
	characters := 0
	for i, m := range given {
		if problem := problemWith(m, text); problem != "" {
			return fault.InvalidMention.Errorf("mention %d (offsets %d to %d, in a text of %d characters) %s", i, m.GetStart(), m.GetEnd(), len(text), problem)
		}
		if characters += int(m.GetEnd() - m.GetStart()); characters > maxMentionCharacters {
			return fault.LimitExceeded.Errorf("the document's mentions hold more than %d characters in all: mark names, not whole passages", maxMentionCharacters)
		}
	}
	return nil
}

func problemWith(m *medrelv1.Mention, text []rune) string {
	const units = "count offsets in Unicode code points from 0, not in bytes or UTF-16 units, with the end exclusive"
	switch {
	case m.GetStart() >= m.GetEnd():
		return "does not end after it starts: " + units
	case m.GetStart() < 0 || int(m.GetEnd()) > len(text):
		return "lies outside the text: " + units
	case slices.ContainsFunc(m.GetFragments(), func(f *medrelv1.Span) bool {
		return f.GetStart() < m.GetStart() || f.GetStart() > f.GetEnd() || f.GetEnd() > m.GetEnd()
	}):
		return "has a fragment outside its own start and end: " + units
	case strings.TrimSpace(m.GetType()) == "":
		return "has no type: give it one of the model's entity types"
	}
	switch covered := string(text[m.GetStart():m.GetEnd()]); {
	case m.GetText() != "" && m.GetText() != covered:
		return "has a text that differs from the document's there: " + units
	case strings.TrimSpace(covered) == "":
		return "covers only white space: " + units
	}
	return ""
}

// otherNames are what BioRED and the NCBI disease corpus call two common types.
var otherNames = map[string]string{
	"chemicalentity": "chemical", "diseaseorphenotypicfeature": "disease", "specificdisease": "disease", "diseaseclass": "disease",
}

// taskType spells a type as the task does, if the task has it.
func taskType(t *medrelv1.Task, written string) (entityType string, known bool) {
	own := strings.ToLower(strings.TrimSpace(written))
	for _, name := range []string{own, otherNames[own]} {
		for _, entityType := range t.GetEntityTypes() {
			if strings.EqualFold(entityType, name) {
				return entityType, true
			}
		}
	}
	return written, false
}

// agreedAssertion is unspecified where duplicates contradict each other.
func agreedAssertion(same []*medrelv1.Mention) medrelv1.Assertion {
	const unspecified = medrelv1.Assertion_ASSERTION_UNSPECIFIED
	agreed := unspecified
	for _, m := range same {
		if a := m.GetAssertion(); agreed == unspecified {
			agreed = a
		} else if a != unspecified && a != agreed {
			return unspecified
		}
	}
	return agreed
}

// highestProbability is unset if any of the duplicates was given, not found.
func highestProbability(same []*medrelv1.Mention) *float32 {
	var highest float32
	for _, m := range same {
		if m.Probability == nil {
			return nil
		}
		highest = max(highest, m.GetProbability())
	}
	return new(highest)
}
