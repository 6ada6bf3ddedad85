package mesh_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/medrel/medrel/internal/mesh"
)

func TestIDs(t *testing.T) {
	for _, id := range []string{"D008094", "C588001", "C000588001", "D999999999"} {
		assert.Equal(t, id, mesh.Parse(" Mesh:"+id).String())
	}
	for _, other := range []string{"", "-1", "MESH:D", "OMIM:600057", "C0018965", "D+08094", "Q000009"} {
		assert.Zero(t, mesh.Parse(other), other)
	}
	assert.Equal(t, mesh.ID(5*4+1+2), mesh.Parse("C000000005"), "snapshots hold these numbers")
}
