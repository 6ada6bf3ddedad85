package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func TestAProbableRelationOfSomeoneElseIsHeldBackAndExplained(t *testing.T) {
	const text = `{"text": "🩺 In her mother aspirin caused rash.", "mentions": [{"start": 16, "end": 23, "type": "Chemical"}, {"start": 31, "end": 35, "type": "Disease"}]}`
	u := trainedUser(t)
	r := u.extract(text, "--threshold", "0.00001", "--explain", "--offsets", "utf-16")[0]
	assert.Empty(t, r.GetRelations())
	require.Len(t, r.GetHeldBack(), 1)
	held := r.GetHeldBack()[0]
	assert.Equal(t, medrelv1.RelationAssertion_RELATION_ASSERTION_SOMEONE_ELSE, held.GetAssertion())
	assert.False(t, held.GetBelowThreshold())
	assert.EqualValues(t, 37, held.GetEvidence()[0].GetEnd())

	suspected := strings.Replace(text, "In her mother", "Very possibly", 1)
	assert.Contains(t, u.ok(suspected, "extract", "--threshold", "0.00001"), "aspirin ─induces→ rash (suspected)")
}
