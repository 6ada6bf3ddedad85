package formats_test

import (
	"errors"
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

func TestAHeldBackRelationWithABadIndexIsRefused(t *testing.T) {
	_, errs := read(`{"documentId": "7", "entities": [{}], "heldBack": [{"tail": 1}]}`, formats.ReadOptions{TextOptional: true})
	assert.ErrorContains(t, errors.Join(errs...), "an index that names no")
}
