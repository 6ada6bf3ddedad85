package lexicon

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/names"
)

// Link gives ids to those of a document's mentions that have none, where it can.
// An abbreviation that the document defines means its long form and nothing else.
func (l *Lexicon) Link(mentions []*medrelv1.Mention, resolved []names.Name) {
	looked := map[key][]string{}
	for i, m := range mentions {
		if len(m.GetConceptIds()) > 0 {
			continue
		}
		ids, name := resolved[i].Long.GetConceptIds(), key{m.GetType(), resolved[i].Full}
		if len(ids) == 0 {
			if _, met := looked[name]; !met {
				looked[name] = l.Lookup(name.entityType, name.text)
			}
			ids = looked[name]
		}
		m.ConceptIds = slices.Clone(ids)
	}
}
