package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/trainertest"
)

// scoreTlinks extracts from a folder of i2b2 files into another, and returns that one's F1.
func (u user) scoreTlinks(gold string, flags ...string) float64 {
	u.Helper()
	found := filepath.Join(u.TempDir(), "found")
	u.ok("", append([]string{"extract", gold, "--model", "tiny-time", "--to", "i2b2", "--out", found}, flags...)...)
	var score struct{ F1 float64 }
	require.NoError(u, json.Unmarshal([]byte(u.ok("", "score", "tlink", gold, found, "--match", "span", "--json")), &score))
	return score.F1
}

func TestTimelineFromAnI2b2Corpus(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t, t.TempDir()), t.TempDir()
	u.ok("", "train", trainertest.WriteTemporal(t, dir))
	test := filepath.Join(dir, "test")
	for _, flags := range [][]string{nil, {"--entities", "find"}, {"--pairs", "given"}} {
		assert.Greater(t, u.scoreTlinks(test, flags...), 0.9, flags)
	}

	var evaluated struct {
		Given map[string]struct{ F1 float64 }
	}
	require.NoError(t, json.Unmarshal([]byte(u.ok("", "evaluate", test, "--model", "tiny-time", "--except", "0,1", "--json")), &evaluated))
	assert.Greater(t, evaluated.Given["relations"].F1, 0.9)
	assert.Less(t, evaluated.Given["baseline"].F1, 0.5)

	r := u.extract("\nAdmission Date :\n2030-01-02\nThe patient had had rash after fever .\n", "--model", "tiny-time")[0]
	var order []string
	for _, step := range r.GetTimeline() {
		order = append(order, r.GetEntities()[step.GetEntities()[0]].GetName())
	}
	assert.Equal(t, []string{"fever", "rash", "2030-01-02"}, order)
	assert.Equal(t, "2030-01-02", r.GetTimeline()[len(order)-1].GetTime())
}

func TestAPapersFamilyLabelsGivenPairs(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t, t.TempDir()), t.TempDir()
	u.ok("", "train", trainertest.WriteTemporal(t, dir,
		"family: document", "family: bert-cnn", "  neighbours: 2\n", "", "window: 32", "window: 16", "epochs: 4", "epochs: 4\n  batch_size: 4"))
	test := filepath.Join(dir, "test")
	assert.Greater(t, u.scoreTlinks(test, "--pairs", "given"), 0.9)

	r := u.extract("", filepath.Join(test, "0.xml"), "--model", "tiny-time", "--pairs", "given")[0]
	assert.Len(t, r.GetRelations(), 3)
	assert.Regexp(t, "only part of the context of [12] of the 3", r.GetNotices())
	assert.Contains(t, u.fails("", "extract", filepath.Join(test, "0.xml"), "--model", "tiny-time"), "--pairs given")
	assert.Contains(t, u.fails("fever", "extract", "--model", "tiny-time"), "does not find mentions")
}
