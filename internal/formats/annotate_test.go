package formats_test

import (
	"errors"
	"strings"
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

func TestAFormatMarksARuledOutPairOrWarns(t *testing.T) {
	doc := &medrelv1.Document{Text: "dapsone rash", Source: &medrelv1.Source{Patient: "7"}}
	for _, name := range []string{"SUSPECTED", "DENIED", "NEGATED", "HYPOTHETICAL", "SOMEONE_ELSE", "INDICATION", "LISTED"} {
		result := &medrelv1.ExtractResponse{
			Mentions:  []*medrelv1.Mention{{End: 7, Type: "Chemical"}, {Start: 8, End: 12, Type: "Disease"}},
			Entities:  []*medrelv1.Entity{{ConceptId: "C", Mentions: []int32{0}}, {ConceptId: "D", Mentions: []int32{1}}},
			Relations: []*medrelv1.Relation{{Type: "CID", Tail: 1, Assertion: medrelv1.RelationAssertion(medrelv1.RelationAssertion_value["RELATION_ASSERTION_"+name])}},
		}
		for _, format := range []string{"jsonl", "bioc", "brat"} {
			file, _ := write(t, format, doc, result)
			assert.Contains(t, file, name, format)
		}
		for _, format := range []string{"pubtator", "i2b2"} {
			_, omitted := write(t, format, doc, result)
			assert.Contains(t, omitted, "marks that a relation is only suspected, or ruled out (1)", format)
		}
		_, omitted := write(t, "fhir", doc, result)
		assert.Equal(t, name != "SUSPECTED", strings.Contains(omitted, "relations that the wording rules out (1)"), name)
	}
}

func TestAHeldBackRelationWithABadIndexIsRefused(t *testing.T) {
	_, errs := read(`{"documentId": "7", "entities": [{}], "heldBack": [{"tail": 1}]}`, formats.ReadOptions{TextOptional: true})
	assert.ErrorContains(t, errors.Join(errs...), "an index that names no")
}
