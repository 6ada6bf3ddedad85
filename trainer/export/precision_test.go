package export

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/cpu"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/pretrained/pretrainedtest"
	"github.com/medrel/medrel/trainer/weights"
)

// exported returns a tiny `document` model, after change has been made to its parameters.
func exported(t *testing.T, change func(weights.Set)) *bundle.Bundle {
	dir := t.TempDir()
	words := make([]string, shortestTable)
	for i := range words {
		words[i] = strings.Repeat("a", 1+i%32) + strings.Repeat("b", 1+i/32)
	}
	pretrainedtest.Write(t, dir, words)
	encoder, err := pretrained.Load(t.Context(), dir, pretrained.Options{})
	require.NoError(t, err)
	manifest := &medrelv1.Manifest{
		Family:  "document",
		Task:    &medrelv1.Task{EntityTypes: []string{"A"}, Relations: []*medrelv1.RelationType{{Label: "R"}}},
		Encoder: &medrelv1.Encoder{HiddenSize: 32},
	}
	parameters := network.Merge(network.EncoderParameters(encoder.Weights), network.NewHeads(manifest, 8, rand.New(rand.NewPCG(1, 1))))
	change(parameters)
	files := map[string][]byte{}
	require.NoError(t, Graphs(files, ortlibtest.Path(t), manifest, encoder.Config, parameters))
	built, err := bundle.New(manifest, files)
	require.NoError(t, err)
	return built
}

// encodeAtOnce returns the states and tags of windows of every length.
func encodeAtOnce(t *testing.T, b *bundle.Bundle, precision onnx.Precision) (states, tags [][]float32, err error) {
	graphs, err := onnx.Open(t.Context(), b, onnx.Options{Library: ortlibtest.Path(t), Device: onnx.CPU, Precision: precision})
	require.NoError(t, err)
	defer graphs.Close()
	var group errgroup.Group
	random := rand.New(rand.NewPCG(2, 2))
	states, tags = make([][]float32, 64), make([][]float32, 64)
	for w := range states {
		ids := make([]int32, w+1)
		for i := range ids {
			ids[i] = random.Int32N(shortestTable)
		}
		group.Go(func() error {
			s, logProbabilities, err := graphs.Encode(t.Context(), ids)
			states[w], tags[w] = s.Data, logProbabilities.Data
			return err
		})
	}
	return states, tags, group.Wait()
}

func assertNearFP32(t *testing.T, b *bundle.Bundle, precision onnx.Precision, limit float64) {
	wantStates, wantTags, err := encodeAtOnce(t, b, onnx.FP32)
	require.NoError(t, err)
	states, tags, err := encodeAtOnce(t, b, precision)
	require.NoError(t, err)
	for w := range states {
		require.Len(t, states[w], len(wantStates[w]))
		assert.Less(t, relativeError(states[w], wantStates[w]), limit, "states of window %d", w)
		assert.Less(t, relativeError(tags[w], wantTags[w]), limit, "tags of window %d", w)
	}
}

func TestBatchesInFP16GiveWhatEachWindowGivesAlone(t *testing.T) {
	assertNearFP32(t, exported(t, func(weights.Set) {}), onnx.FP16, 0.002)
}

func TestAnOverflowOfFP16IsAnError(t *testing.T) {
	b := exported(t, func(p weights.Set) { p["encoder.layer.0.output.dense.bias"].Data[0] = 1e5 })
	_, _, err := encodeAtOnce(t, b, onnx.FP16)
	require.ErrorContains(t, err, "--precision fp32")
}

// As in a pretrained BERT, one column is huge, and the layer that reads it pays it little heed.
func TestInt8BearsAHugeColumn(t *testing.T) {
	const gain = 300
	assertNearFP32(t, exported(t, func(p weights.Set) {
		const layer = "encoder.layer.1."
		p[layer+"attention.output.LayerNorm.weight"].Data[0] *= gain
		for i := range 64 {
			p[layer+"intermediate.dense.weight"].Data[i] /= gain
		}
		for i := range p[layer+"output.dense.weight"].Data {
			p[layer+"output.dense.weight"].Data[i] *= gain
		}
	}), onnx.Int8, 0.08)
}

func TestInt8RunsOnTheKernelForCPUsWithoutVNNI(t *testing.T) {
	found := cpu.X86
	defer func() { cpu.X86 = found }()
	cpu.X86.HasAVX512VNNI, cpu.X86.HasAVXVNNI = false, false
	b := exported(t, func(weights.Set) {})
	assertNearFP32(t, b, onnx.Int8, 0.02)

	// The unsigned graph is preferred, and gives what a bundle without one gives.
	only := func(kept, spoiled string) [][]float32 {
		files := map[string][]byte{}
		for _, name := range []string{onnx.PairsFile, kept} {
			content, err := b.Read(t.Context(), name)
			require.NoError(t, err)
			files[name] = content
		}
		if spoiled != "" {
			files[spoiled] = []byte("no graph")
		}
		partial, err := bundle.New(b.Manifest, files)
		require.NoError(t, err)
		states, _, err := encodeAtOnce(t, partial, onnx.Int8)
		require.NoError(t, err)
		return states
	}
	assert.Equal(t, only(onnx.EncoderInt8File, ""), only(onnx.EncoderUint8File, onnx.EncoderInt8File))
}
