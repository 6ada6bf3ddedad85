package concept_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/concept"
)

func TestOf(t *testing.T) {
	type list = []string
	for name, c := range map[string]struct{ ids, parts, wantIDs, wantParts list }{
		"none":                  {},
		"not normalised":        {ids: list{"-1", "MESH:-1"}},
		"prefixes":              {ids: list{"mesh:D2| MESH:D1", "OMIM:7", "D1"}, wantIDs: list{"D1", "D2", "OMIM:7"}},
		"parts follow ids":      {list{"D2", "D1"}, list{"b", "a"}, list{"D1", "D2"}, list{"a", "b"}},
		"joined parts":          {list{"D2|-1|D1"}, list{"b|x|a"}, list{"D1", "D2"}, list{"a", "b"}},
		"parts that do not fit": {ids: list{"D1", "D2"}, parts: list{"a"}, wantIDs: list{"D1", "D2"}},
	} {
		ids, parts := concept.Of(&medrelv1.Mention{ConceptIds: c.ids, Parts: c.parts})
		assert.Equal(t, c.wantIDs, ids, name)
		assert.Equal(t, c.wantParts, parts, name)
	}
}
