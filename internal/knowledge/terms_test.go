package knowledge

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Snapshots hold hashes of these keys: if they change, raise termsVersion.
func TestKeysAreThoseOfTheirVersion(t *testing.T) {
	assert.Equal(t, []string{
		"=Tumours of the Renal Pelvis", "ntumor of the renal pelvis", "utumoroftherenalpelvis", "rpelvis renal tumor", "pkidney neoplasm pelvis",
	}, KeysOf(Disease, "Tumours of the Renal Pelvis"))
}

func TestSnapshotsOfOtherReleases(t *testing.T) {
	table, err := canonical.Marshal(&medrelv1.KnowledgeTable{Concepts: []*medrelv1.KnowledgeConcept{{Id: 4, Disease: true, Name: "Tremor"}}})
	require.NoError(t, err)
	open := func(version int32) (*Snapshot, error) {
		content, err := split(&medrelv1.StoredKnowledge{
			FormatVersion: version, Tables: map[string][]byte{meshTerms: table}, Terms: &medrelv1.KnowledgeTerms{Version: termsVersion - 1},
		})
		require.NoError(t, err)
		return Open(digestOf(content[corePart]), func(part string) ([]byte, error) { return content[part], nil }, false)
	}
	older, err := open(formatVersion)
	require.NoError(t, err)
	assert.Equal(t, "D000001", older.Named(Disease, KeysOf(Disease, "tremors")...).String())
	_, err = open(formatVersion + 1)
	assert.ErrorContains(t, err, "upgrade medrel")
}
