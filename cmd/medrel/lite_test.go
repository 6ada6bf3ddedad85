package main

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/models"
)

func TestLiteIsSmallAndReadsRawTextWithoutTheHub(t *testing.T) {
	t.Parallel()
	shipped, err := models.Open("cdr-lite")
	require.NoError(t, err)
	size := 0
	for _, name := range shipped.Files() {
		content, err := shipped.Read(t.Context(), name)
		require.NoError(t, err)
		size += len(content)
	}
	assert.LessOrEqual(t, size, 5_000_000)
	assert.False(t, slices.ContainsFunc(shipped.Manifest.GetFeatures(), knowledge.IsFeature))

	const text = "Isoniazid-induced hepatitis. We report a woman who developed hepatitis after two months of isoniazid."
	gone := httptest.NewServer(nil)
	gone.Close()
	reply := newUser(t, t.TempDir()).with("HF_ENDPOINT="+gone.URL, "HF_HOME="+t.TempDir()).extract(text, "--model", "cdr-lite")[0]
	require.Len(t, reply.GetRelations(), 1)
	relation := reply.GetRelations()[0]
	assert.Equal(t, "D007538", reply.GetEntities()[relation.GetHead()].GetConceptId())
	assert.NotEmpty(t, relation.GetEvidence())
}

func TestVectorsOfChineseText(t *testing.T) {
	t.Parallel()
	lines := strings.Split(newUser(t, t.TempDir()).ok("甘草治咳嗽。甘草治胃痛。", "vectors", "--dimensions", "4"), "\n")
	assert.Equal(t, "4 4", lines[0])
	assert.Regexp(t, `^甘( \S+){4}$`, lines[1])
}
