package client

import (
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func TestTheBaselineTakesTheBestSetOfLabels(t *testing.T) {
	gold := &medrelv1.Document{}
	response := &medrelv1.ExtractResponse{Entities: []*medrelv1.Entity{{Type: "Disease", ConceptId: "d"}}}
	for i, label := range []string{"a", "a", "a", "a", "b", "b", "b", "b", "c", "", "", ""} {
		id := string(rune('m' + i))
		response.Entities = append(response.Entities, &medrelv1.Entity{Type: "Test", ConceptId: id})
		if label != "" {
			gold.Relations = append(gold.Relations, &medrelv1.ConceptRelation{Type: label, HeadId: "d", TailId: id})
		}
		for _, guess := range []string{"a", "b", "c"} {
			response.Relations = append(response.Relations, &medrelv1.Relation{Type: guess, Tail: int32(i + 1)})
		}
	}
	response.Relations, response.HeldBack = response.GetRelations()[:5], response.GetRelations()[5:]
	baseline := fromTypesAlone(&medrelv1.Task{}, []Result{{Document: gold, Response: response}}, &medrelv1.Score{TruePositives: 2, FalseNegatives: 7})
	// One label gives 8/21, and all three 18/45.
	assert.InDelta(t, 16.0/33, baseline.Score.GetF1(), 1e-9)
}

func TestUnlabelledPairsAreNotScored(t *testing.T) {
	gold := &medrelv1.Document{PartlyLabelled: true, NonRelations: []*medrelv1.ConceptRelation{{HeadId: "h", TailId: "no"}}}
	response := &medrelv1.ExtractResponse{
		Entities:  []*medrelv1.Entity{{ConceptId: "h"}, {ConceptId: "no"}, {ConceptId: "unknown"}},
		Relations: []*medrelv1.Relation{{Tail: 1}, {Tail: 2}}, HeldBack: []*medrelv1.Relation{{Tail: 2}},
	}
	keepLabelled(&medrelv1.Task{}, Result{Document: gold, Response: response})
	assert.Len(t, response.GetRelations(), 1)
	assert.Empty(t, response.GetHeldBack())
}
