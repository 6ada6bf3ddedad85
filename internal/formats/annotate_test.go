package formats_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

func TestASuspectedRelationStaysSuspected(t *testing.T) {
	annotated := formats.Annotate(&medrelv1.Document{}, &medrelv1.ExtractResponse{
		Entities:  []*medrelv1.Entity{{ConceptId: "C"}, {ConceptId: "D"}},
		Relations: []*medrelv1.Relation{{Tail: 1, Assertion: medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED}, {Tail: 1}},
	})
	assert.Equal(t, map[string]string{"assertion": "SUSPECTED"}, annotated.GetRelations()[0].GetAttributes())
	assert.Empty(t, annotated.GetRelations()[1].GetAttributes())
}
