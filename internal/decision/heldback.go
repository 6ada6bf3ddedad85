package decision

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
)

// RulesOut says whether an assertion keeps a relation from being reported, however probable.
func RulesOut(a medrelv1.RelationAssertion) bool {
	return a > medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED
}

// HeldBack returns, most probable first, the relations that Decide leaves out for
// their probability or their assertion. Between concepts, that is all the others.
func (s Scored) HeldBack(threshold func(label string) float32) []Choice {
	if s.Given {
		return nil
	}
	choices := rank(s.choices())
	if !s.Task.GetRelatesMentions() {
		choices = s.bestOfEach(choices)
	}
	return slices.DeleteFunc(choices, func(c Choice) bool { return c.passes(threshold) })
}

// passes is true of all at a threshold of 0, which is how a caller asks for every pair.
func (c Choice) passes(threshold func(label string) float32) bool {
	least := threshold(c.Label)
	return least == 0 || c.Probability >= least && !RulesOut(c.Assertion)
}

// assertionOf speaks only of an adverse effect: that a drug treats a disease is not undone by being its indication.
func (s Scored) assertionOf(c *medrelv1.Candidate, label string) medrelv1.RelationAssertion {
	if slices.ContainsFunc(s.Task.GetRelations(), func(r *medrelv1.RelationType) bool { return r.GetLabel() == label && task.Adverse(r) }) {
		return c.GetAssertion()
	}
	return medrelv1.RelationAssertion_RELATION_ASSERTION_UNSPECIFIED
}
