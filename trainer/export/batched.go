package export

import (
	"encoding/binary"
	"fmt"
	"slices"

	protos "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/x448/float16"

	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/trainer/network"
)

// batchedEncoder adds the encoder for GPUs: in fp16, on any number of padded windows.
func (e exporter) batchedEncoder(files map[string][]byte) error {
	batch := func(dtype dtypes.DType) shapes.Shape {
		return shapes.MakeDynamic(dtype, []int{shapes.DynamicDim, shapes.DynamicDim}, []string{"windows", "pieces"})
	}
	fp32, err := e.save(onnx.BatchedEncoder,
		func(pass *network.Pass, in []*graph.Node) []*graph.Node { return pass.Encode(in[0], in[1]) },
		batch(dtypes.Int32), batch(dtypes.Float32))
	if err == nil {
		files[onnx.EncoderFP16File], err = halve(fp32)
	}
	if err != nil {
		return fmt.Errorf("the fp16 encoder: %w", err)
	}
	return nil
}

// halve makes a graph work in fp16. Its inputs and outputs stay in fp32, and
// ONNX Runtime still sums in fp32 within layer norm and softmax.
func halve(fp32 []byte) ([]byte, error) {
	const float, half = protos.TensorProto_FLOAT, protos.TensorProto_FLOAT16
	r, err := newRewrite(fp32)
	if err != nil {
		return nil, err
	}
	for _, t := range r.constants {
		if t.GetDataType() == int32(float) {
			values := floatsOf(t)
			t.DataType, t.FloatData, t.RawData = int32(half), nil, make([]byte, 0, 2*len(values))
			for _, value := range values {
				t.RawData = binary.LittleEndian.AppendUint16(t.GetRawData(), float16.Fromfloat32(value).Bits())
			}
		}
	}
	// Inside the graph, each fp32 input and output has a twin.
	twins := func(ends []*protos.ValueInfoProto) (names []string) {
		for _, end := range ends {
			if end.GetType().GetTensorType().GetElemType() == int32(float) {
				names = append(names, end.GetName())
			}
		}
		return names
	}
	const twin = "_fp16"
	inputs, outputs := twins(r.model.GetGraph().GetInput()), twins(r.model.GetGraph().GetOutput())
	for _, name := range inputs {
		r.cast(name+twin, name, half)
	}
	for _, node := range r.old {
		for _, names := range [][]string{node.GetInput(), node.GetOutput()} {
			for i, name := range names {
				if slices.Contains(inputs, name) || slices.Contains(outputs, name) {
					names[i] += twin
				}
			}
		}
		r.keep(node)
	}
	for _, name := range outputs {
		r.cast(name, name+twin, float)
	}
	return r.finish()
}
