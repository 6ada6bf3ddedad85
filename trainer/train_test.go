package trainer_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/trainer"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/trainertest"
)

var lora = []string{"  overlap: 8", "  overlap: 8\n  lora_rank: 8", "0.003", "0.01", "epochs: 4", "epochs: 8"}

func newRun(t *testing.T, path, checkpoints string, progress io.Writer) (*trainer.Run, error) {
	t.Helper()
	r, err := recipe.Read(path)
	if err != nil {
		return nil, err
	}
	run, err := trainer.NewRun(t.Context(), r, trainer.Options{Data: filepath.Dir(path), Checkpoints: checkpoints, Progress: progress})
	if err == nil {
		t.Cleanup(run.Close)
	}
	return run, err
}

func train(t *testing.T, path string) (*trainer.Run, *bundle.Bundle) {
	t.Helper()
	run, err := newRun(t, path, t.TempDir(), io.Discard)
	require.NoError(t, err)
	trained, err := run.Train(t.Context())
	require.NoError(t, err)
	return run, trained
}

func TestLearnsAndExports(t *testing.T) {
	for name, edits := range map[string][]string{"full": nil, "lora": lora} {
		t.Run(name, func(t *testing.T) {
			run, trained := train(t, trainertest.Write(t, t.TempDir(), edits...))
			epochs := run.Epochs()
			assert.Less(t, epochs[len(epochs)-1].Loss, epochs[0].Loss/3)
			// Answering yes to every pair would score 0.67.
			assert.Greater(t, trained.Manifest.GetScores()["relation_f1"], 0.9)
			assert.Greater(t, trained.Manifest.GetScores()["mention_f1"], 0.9)

			built, err := trainer.Build(t.Context(), trained, run.Encoder, ortlibtest.Path(t))
			require.NoError(t, err)
			assert.Subset(t, built.Files(), []string{"encoder.fp32.onnx", "encoder.int8.onnx", "pairs.onnx"})
		})
	}
}

func TestBF16IsUsedOnlyWhereTheProcessorHasIt(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors always use it")
	}
	found, dir := cpu.X86, t.TempDir()
	defer func() { cpu.X86 = found }()
	learned := func(precision string, has bool) string {
		cpu.X86.HasAVX512BF16 = has
		_, trained := train(t, trainertest.Write(t, dir, append([]string{"epochs: 4", "epochs: 1\n  precision: " + precision}, lora[:2]...)...))
		return trained.Manifest.GetChecksums()[trainer.WeightsFile]
	}
	exact := learned("fp32", false)
	assert.Equal(t, exact, learned("bf16", false))
	assert.NotEqual(t, exact, learned("bf16", true))
}

// interrupter cancels a run when its first epoch is reported.
type interrupter context.CancelFunc

func (cancel interrupter) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), "epoch 1/") {
		cancel()
	}
	return len(line), nil
}

func TestResumedRunEqualsUnbrokenOne(t *testing.T) {
	path := trainertest.Write(t, t.TempDir(), "epochs: 4", "epochs: 2\n  mask_mentions: 0.2", "dropout: 0", "dropout: 0.1")
	_, want := train(t, path)

	checkpoints := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	run, err := newRun(t, path, checkpoints, interrupter(cancel))
	require.NoError(t, err)
	_, err = run.Train(ctx)
	require.ErrorContains(t, err, "stopped after step 40")

	var progress strings.Builder
	run, err = newRun(t, path, checkpoints, &progress)
	require.NoError(t, err)
	got, err := run.Train(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want.Digest, got.Digest)
	assert.NotContains(t, progress.String(), "epoch 1/")

	saved, err := filepath.Glob(filepath.Join(checkpoints, "*"))
	require.NoError(t, err)
	require.NoError(t, os.Truncate(saved[0], 100))
	_, err = newRun(t, path, checkpoints, io.Discard)
	assert.ErrorContains(t, err, "delete it to start again")
}

func TestBadRecipeIsRefusedBeforeTraining(t *testing.T) {
	for cause, edits := range map[string][]string{
		"epohcs":                    {"epochs:", "epohcs:"},
		"missing.txt":               {"train.txt", "missing.txt"},
		`labelled "CID"`:            {"label: CID", "label: CAUSES"},
		"has only 64 positions":     {"window: 32", "window: 128"},
		"in both":                   {"[development.txt]", "[train.txt]"},
		"or set training.threshold": {"  development: [development.txt]\n", ""},
		"nothing to learn from":     {"head: Chemical, tail: Disease", "head: Disease, tail: Chemical"},
	} {
		_, err := newRun(t, trainertest.Write(t, t.TempDir(), edits...), t.TempDir(), io.Discard)
		assert.ErrorContains(t, err, cause)
	}
}

func TestBadRPCNNRecipeIsRefusedBeforeTraining(t *testing.T) {
	for cause, edit := range map[string]string{
		"picewise":                 "width: 16=>picewise: false",
		"glove.txt":                "name: ENCODER=>vectors: glove.txt",
		"medline.txt":              "name: ENCODER=>cbow: {text: [medline.txt]}",
		"the others must not be":   "name: ENCODER=>cbow: {text: [development.txt]}",
		"knowledge.files":          "\ntraining:=>\nknowledge: {files: [ctd]}\ntraining:",
		`labelled "CID"`:           "label: CID=>label: CAUSES",
		"are for the family rpcnn": "name: tiny=>name: tiny\nfamily: cnn",
	} {
		_, err := newRun(t, trainertest.WriteRPCNN(t, t.TempDir(), strings.Split(edit, "=>")...), t.TempDir(), io.Discard)
		assert.ErrorContains(t, err, cause)
	}
}

func TestCommittedRecipesAreValid(t *testing.T) {
	paths, err := filepath.Glob("recipes/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		_, err := recipe.Read(path)
		assert.NoError(t, err)
	}
}

func TestInstall(t *testing.T) {
	ctx, dir, home := t.Context(), t.TempDir(), t.TempDir()
	run, shipped := train(t, trainertest.Write(t, dir, append([]string{"epochs: 4", "epochs: 1"}, lora...)...))
	models, err := registry.Open(ctx, home)
	require.NoError(t, err)
	defer models.Close()
	current := func() string {
		digest, err := models.Resolve(ctx, "tiny")
		require.NoError(t, err)
		return digest
	}
	var progress strings.Builder
	installer := trainer.Installer{Registry: models, Runtime: ortlibtest.Path(t), Encoder: filepath.Join(dir, "encoder"), Progress: &progress}

	own, err := trainer.Build(ctx, shipped, run.Encoder, installer.Runtime)
	require.NoError(t, err)
	require.NoError(t, models.Publish(ctx, "tiny", own))
	require.NoError(t, installer.Install(ctx, "tiny", shipped))
	assert.Equal(t, own.Digest, current(), "the user's own model stays")

	installer.ReplaceOwn = true
	require.NoError(t, installer.Install(ctx, "tiny", shipped))
	installed := current()
	assert.NotEqual(t, own.Digest, installed)

	progress.Reset()
	require.NoError(t, installer.Install(ctx, "tiny", shipped))
	assert.Empty(t, progress.String(), "nothing is built twice")

	require.NoError(t, os.Truncate(filepath.Join(home, "state", "blobs", "bundles", installed, "pairs.onnx"), 10))
	require.NoError(t, installer.Install(ctx, "tiny", shipped))
	repaired, err := models.Open(ctx, current())
	require.NoError(t, err)
	_, err = repaired.Read(ctx, "pairs.onnx")
	require.NoError(t, err)

	// A newer release takes the name once. If the user then goes back, that holds.
	_, newer := train(t, trainertest.Write(t, dir, append([]string{"epochs: 4", "epochs: 1\n  seed: 2"}, lora...)...))
	installer.ReplaceOwn = false
	require.NoError(t, installer.Install(ctx, "tiny", newer))
	require.NotEqual(t, installed, current())
	require.NoError(t, models.Publish(ctx, "tiny", repaired))
	require.NoError(t, installer.Install(ctx, "tiny", newer))
	assert.Equal(t, installed, current())

	require.NoError(t, os.WriteFile(filepath.Join(installer.Encoder, "vocab.txt"), []byte("[UNK]\n"), 0o600))
	assert.ErrorContains(t, installer.Install(ctx, "other", shipped), "not the pinned")
}
