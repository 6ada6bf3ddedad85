package task

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Labelled returns whether an annotated document speaks of a pair of concept ids. It
// speaks of every pair of two ids or, if it is partly labelled, of those that it lists.
func Labelled(t *medrelv1.Task, doc *medrelv1.Document) func(headID, tailID string) bool {
	if !doc.GetPartlyLabelled() {
		return func(headID, tailID string) bool { return headID != "" && tailID != "" }
	}
	listed := map[[2]string]bool{}
	for _, r := range slices.Concat(doc.GetRelations(), doc.GetNonRelations()) {
		listed[[2]string{r.GetHeadId(), r.GetTailId()}] = true
		if Swapped(t, r.GetType()) == r.GetType() {
			listed[[2]string{r.GetTailId(), r.GetHeadId()}] = true
		}
	}
	return func(headID, tailID string) bool { return listed[[2]string{headID, tailID}] }
}
