package client

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
)

// keepLabelled drops from a response the pairs that a partly labelled document says nothing of.
func keepLabelled(t *medrelv1.Task, result Result) {
	if !result.Document.GetPartlyLabelled() {
		return
	}
	labelled, response := task.Labelled(t, result.Document), result.Response
	unknown := func(r *medrelv1.Relation) bool {
		return !labelled(response.GetEntities()[r.GetHead()].GetConceptId(), response.GetEntities()[r.GetTail()].GetConceptId())
	}
	response.Relations, response.HeldBack = slices.DeleteFunc(response.GetRelations(), unknown), slices.DeleteFunc(response.GetHeldBack(), unknown)
}
