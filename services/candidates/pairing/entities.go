package pairing

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/spelling"
	"github.com/medrel/medrel/services/candidates/names"
)

// group makes one entity of each type and concept id, and one of each type and
// name among the mentions that have no id.
func group(mentions []*medrelv1.Mention, resolved []names.Name) []*medrelv1.Entity {
	type identity struct{ entityType, conceptID, name string }
	var entities []*medrelv1.Entity
	known := map[identity]*medrelv1.Entity{}
	for i, m := range mentions {
		join := func(id identity) {
			e := known[id]
			if e == nil {
				e = &medrelv1.Entity{Type: id.entityType, ConceptId: id.conceptID, Name: nameIn(m, id.conceptID)}
				known[id], entities = e, append(entities, e)
			}
			e.Mentions = append(e.Mentions, int32(i))
		}
		for _, conceptID := range m.GetConceptIds() {
			join(identity{entityType: m.GetType(), conceptID: conceptID})
		}
		if len(m.GetConceptIds()) == 0 {
			join(identity{entityType: m.GetType(), name: spelling.Key(resolved[i].Full)})
		}
	}
	return entities
}

// nameIn returns the part of a mention that names a concept, or else its text.
func nameIn(m *medrelv1.Mention, conceptID string) string {
	if i, found := slices.BinarySearch(m.GetConceptIds(), conceptID); found && i < len(m.GetParts()) {
		return m.GetParts()[i]
	}
	return m.GetText()
}
