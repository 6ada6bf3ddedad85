package export_test

import (
	"os"
	"path/filepath"
	"testing"

	protos "github.com/gomlx/compute-onnx/support/protos"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/services/inference/onnx"
)

func TestAGraphCannotReadAFileThatItNames(t *testing.T) {
	options, dir := onnx.Options{Library: ortlibtest.Path(t), Device: onnx.CPU, Precision: onnx.FP32}, t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "weights"), make([]byte, 4), 0o600))
	t.Chdir(dir)
	open := func(location string) error {
		weights := &protos.TensorProto{Name: "w", DataType: int32(protos.TensorProto_FLOAT), Dims: []int64{1}, FloatData: []float32{0}}
		if location != "" {
			weights.FloatData, weights.DataLocation = nil, protos.TensorProto_EXTERNAL
			weights.ExternalData = []*protos.StringStringEntryProto{{Key: "location", Value: location}}
		}
		graph, err := proto.Marshal(&protos.ModelProto{IrVersion: 9, OpsetImport: []*protos.OperatorSetIdProto{{Version: 17}}, Graph: &protos.GraphProto{
			Name: "g", Initializer: []*protos.TensorProto{weights}, Output: []*protos.ValueInfoProto{{Name: "logits"}},
			Node: []*protos.NodeProto{{OpType: "Neg", Input: []string{"w"}, Output: []string{"logits"}}},
		}})
		require.NoError(t, err)
		b, err := bundle.New(&medrelv1.Manifest{}, map[string][]byte{onnx.EncoderFP32File: graph})
		require.NoError(t, err)
		model, err := onnx.OpenClassifier(t.Context(), b, options)
		if err == nil {
			model.Close()
		}
		return err
	}
	require.NoError(t, open(""))
	for _, location := range []string{"weights", filepath.Join(dir, "weights"), "../.." + filepath.Join(dir, "weights")} {
		require.Error(t, open(location), location)
	}
}
