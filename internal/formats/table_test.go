package formats_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func TestTheTableSaysWhatIsSuspectedAndWhatIsHeldBack(t *testing.T) {
	negated := &medrelv1.Mention{Assertion: medrelv1.Assertion_ASSERTION_NEGATED}
	table, _ := write(t, "table", &medrelv1.Document{}, &medrelv1.ExtractResponse{
		Mentions:  []*medrelv1.Mention{{}, negated, {}, negated},
		Entities:  []*medrelv1.Entity{{Name: "lithium", Mentions: []int32{0}}, {Name: "tremor", Mentions: []int32{1, 2}}, {Name: "thirst", Mentions: []int32{3}}},
		Relations: []*medrelv1.Relation{{Type: "CID", Tail: 1, Probability: 0.8, Assertion: medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED}},
		HeldBack:  []*medrelv1.Relation{{Type: "CID", Tail: 2, Probability: 0.1, Assertion: medrelv1.RelationAssertion_RELATION_ASSERTION_NEGATED, BelowThreshold: true}},
	})
	assert.Contains(t, table, `
  tremor   no id  2 mentions
  thirst   no id  1 mention (negated)

Relations
  0.80  lithium ─induces→ tremor (suspected)

Not reported
  0.10  lithium ─induces→ thirst (negated; below the threshold)
`)
}
