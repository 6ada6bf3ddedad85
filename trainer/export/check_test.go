package export_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
	"github.com/medrel/medrel/trainer/export"
	"github.com/medrel/medrel/trainer/learner"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/pretrained/pretrainedtest"
)

func TestCheckTellsAnotherNetworkFromTheExportedOne(t *testing.T) {
	dir, runtime := t.TempDir(), ortlibtest.Path(t)
	pretrainedtest.Write(t, dir, nil)
	encoder, err := pretrained.Load(t.Context(), dir, pretrained.Options{})
	require.NoError(t, err)
	tokenizer, err := wordpiece.New(encoder.Vocab, wordpiece.Options{Lowercase: true})
	require.NoError(t, err)
	manifest := &medrelv1.Manifest{
		Family: "document", Features: pairing.FeatureNames,
		Task: &medrelv1.Task{
			EntityTypes: []string{"A", "B"}, MaxDistance: 64,
			Relations: []*medrelv1.RelationType{{Label: "R", HeadType: "A", TailType: "B"}},
		},
		Encoder: &medrelv1.Encoder{Window: 64, Overlap: 8, HiddenSize: 32, ClsId: 2, SepId: 3},
	}
	base, heads := network.EncoderParameters(encoder.Weights), network.NewHeads(manifest, 8, rand.New(rand.NewPCG(1, 1)))
	files := map[string][]byte{}
	require.NoError(t, export.Graphs(files, runtime, manifest, encoder.Config, network.Merge(base, heads)))
	built, err := bundle.New(manifest, files)
	require.NoError(t, err)
	check := func() error {
		reference, err := learner.Load(encoder.Config, base, heads)
		require.NoError(t, err)
		defer reference.Close()
		return export.Check(t.Context(), built, runtime, reference.Reader(manifest), tokenizer)
	}
	require.NoError(t, check())

	heads["pairs.labels.bias"].Data[0] += 0.05
	require.ErrorContains(t, check(), "differs from the trained network")
}
