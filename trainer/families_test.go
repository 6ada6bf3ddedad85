package trainer_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/inference/pairwise"
	"github.com/medrel/medrel/trainer"
	"github.com/medrel/medrel/trainer/trainertest"
)

var (
	givenPairs = []string{"  neighbours: 2\n", "", "epochs: 4", "epochs: 8\n  batch_size: 6"}
	eight      = []string{"    - {label: AFTER}\n", "    - {label: AFTER}\n    - {label: SIMULTANEOUS, symmetric: true}\n    - {label: BEGUN_BY}\n"}
	adaDelta   = []string{"  encoder_learning_rate: 0.003\n  head_learning_rate: 0.01\n", "  optimizer: adadelta\n"}
)

// Build fails unless the export gives the network's probabilities within 1e-3.
func TestEachFamilyLearnsLinksAndExports(t *testing.T) {
	for name, edits := range map[string][]string{
		"document":              nil,
		"document, more labels": eight,
		"bert-cnn":              slices.Concat(givenPairs, eight, []string{"family: document", "family: bert-cnn"}),
		"bert-linear":           slices.Concat(givenPairs, []string{"family: document", "family: bert-linear", "0.01", "0.003"}),
		"cnn":                   slices.Concat(givenPairs, adaDelta, []string{"family: document", "family: cnn", "name: ENCODER", "dimensions: 8"}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run, trained := train(t, trainertest.WriteTemporal(t, t.TempDir(), edits...))
			assert.Greater(t, trained.Manifest.GetScores()["relation_f1"], 0.9)
			_, err := trainer.Build(t.Context(), trained, run.Encoder, ortlibtest.Path(t))
			require.NoError(t, err)
		})
	}
}

func TestCNNLearnsConceptsOverVectorsFromAFile(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "glove.txt"), []byte("caused 1 0 0\nRelieved 0 1 0\nhome 0 0 1\n"), 0o600))
	run, trained := train(t, trainertest.Write(t, dir, "name: tiny", "name: tiny\nfamily: cnn", "name: ENCODER", "vectors: glove.txt", "window: 32", "window: 64"))
	assert.Greater(t, trained.Manifest.GetScores()["relation_f1"], 0.9)
	_, err := trainer.Build(t.Context(), trained, run.Encoder, ortlibtest.Path(t))
	require.NoError(t, err)
}

func TestDocumentsSetAsideAreNeverRead(t *testing.T) {
	dir, short := t.TempDir(), []string{"epochs: 4", "epochs: 1"}
	setAside := func(ids string) []string {
		return append([]string{"  train: [train.txt]", "  train: [train.txt]\n  test_ids: " + ids}, short...)
	}
	_, want := train(t, trainertest.Write(t, dir, short...))

	path := trainertest.Write(t, dir, setAside("[x]")...)
	extra := "x|t|Lithium relieved gout.\nx\t0\t7\tLithium\tChemical\tC1\nx\t17\t21\tgout\tDisease\tD1\nx\tCID\tC1\tD1\n\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "train.txt"), []byte(extra+trainertest.Corpus(80, 1)), 0o600))
	_, got := train(t, path)
	assert.Equal(t, want.Manifest.GetChecksums(), got.Manifest.GetChecksums())
	assert.Equal(t, []string{"x"}, got.Manifest.GetTestIds())

	_, err := newRun(t, trainertest.Write(t, dir, setAside("[y]")...), t.TempDir(), io.Discard)
	assert.ErrorContains(t, err, `the document "y"`)
}

func TestBadTemporalRecipeIsRefused(t *testing.T) {
	for cause, edit := range map[string]string{
		"not a temporal label":    "label: OVERLAP=>label: NEAR",
		"must be [EVENT, TIMEX3]": "[EVENT, TIMEX3]=>[Event, Date]",
		`labelled "SIMULTANEOUS"`: "    - {label: OVERLAP, symmetric: true}\n=>",
		"concepts or mentions":    "relates: mentions=>relates: spans",
		`the inverse "LATER"`:     "inverse: AFTER=>inverse: LATER",
	} {
		_, err := newRun(t, trainertest.WriteTemporal(t, t.TempDir(), strings.Split(edit, "=>")...), t.TempDir(), io.Discard)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAPairIsReadWithoutPadding(t *testing.T) {
	for _, family := range pairwise.Families {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			edits := []string{"name: tiny", "name: tiny\nfamily: " + family, "epochs: 4", "epochs: 1"}
			if family == pairwise.CNN {
				// Build's text is shorter than this window, so it compares an unpadded run with the padded network.
				edits = append(edits, "name: ENCODER", "dimensions: 8", "window: 32", "window: 400")
			}
			run, trained := train(t, trainertest.Write(t, t.TempDir(), edits...))
			built, err := trainer.Build(t.Context(), trained, run.Encoder, ortlibtest.Path(t))
			require.NoError(t, err)
			graph, err := onnx.OpenClassifier(t.Context(), built, onnx.Options{Library: ortlibtest.Path(t), Device: onnx.CPU, Precision: onnx.Int8})
			require.NoError(t, err)
			defer graph.Close()

			// This padding is in no vocabulary, so a run that reads it fails.
			_, err = graph.Classify(t.Context(), pairwise.Input{IDs: []int32{1, 2, 1 << 30}, Segments: []int32{0, 1, 0}, Mask: []float32{1, 1, 0}})
			assert.NoError(t, err)
		})
	}
}
