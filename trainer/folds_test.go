package trainer

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/trainertest"
)

func TestEachTextIsTestedOnceAndNeverOnBothSides(t *testing.T) {
	var documents, tested []*medrelv1.Document
	for id := range 20 {
		documents = append(documents, &medrelv1.Document{Id: strconv.Itoa(id), Text: strconv.Itoa(id % 7)})
	}
	for fold := range 3 {
		train, test := foldByText(documents, 3, fold, 1)
		assert.ElementsMatch(t, documents, append(train, test...))
		for _, a := range train {
			for _, b := range test {
				assert.NotEqual(t, a.GetText(), b.GetText())
			}
		}
		tested = append(tested, test...)
	}
	assert.ElementsMatch(t, documents, tested)
}

func TestCrossValidate(t *testing.T) {
	t.Parallel()
	path := trainertest.Write(t, t.TempDir(), "name: tiny", "name: tiny\nfamily: cnn", "name: ENCODER", "dimensions: 8", "window: 32", "window: 48", "epochs: 4", "epochs: 5\n  batch_size: 4", "0.003", "0.03")
	r, err := recipe.Read(path)
	require.NoError(t, err)
	options := Options{Data: filepath.Dir(path), Checkpoints: t.TempDir(), Progress: io.Discard}
	rows, err := CrossValidate(t.Context(), r, 2, options)
	require.NoError(t, err)
	require.Len(t, rows, 3)
	all := rows[2].Score
	assert.EqualValues(t, 40, all.GetTruePositives()+all.GetFalseNegatives(), "each relation of data.train is scored once")
	assert.Greater(t, all.GetF1(), 0.9)
	left, err := os.ReadDir(options.Checkpoints)
	require.NoError(t, err)
	assert.Empty(t, left)

	for folds, cause := range map[int]string{1: "at least 2", -1: "at least 2", 81: "too small for 81 folds"} {
		_, err := CrossValidate(t.Context(), r, folds, options)
		assert.ErrorContains(t, err, cause)
	}
}
