package trainer_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/trainertest"
)

func TestKnowledgeIsCheckedBeforeTraining(t *testing.T) {
	for keys, cause := range map[string]string{
		"keep_articles: true":                      "knowledge.files must name",
		"files: [missing.tsv]":                     "missing.tsv",
		"files: [train.txt]":                       "no file of CTD",
		"files: [pairs.tsv]":                       "give no feature",
		"files: [pairs.tsv], leave_out: [test.gz]": "test.gz",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "pairs.tsv"), []byte("ChemicalID\tDiseaseID\nC000001\tD000001\n"), 0o600))
		_, err := newRun(t, trainertest.Write(t, dir, "network:", "knowledge: {"+keys+"}\nnetwork:"), t.TempDir(), io.Discard)
		assert.ErrorContains(t, err, cause)
	}
}
