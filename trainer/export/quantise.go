package export

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	protos "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
)

const (
	microsoftDomain = "com.microsoft"
	// narrowest is the fewest columns worth quantising. It spares the tag layer,
	// which costs nothing and decides every mention.
	narrowest = 32
)

// Quantise rewrites each product with a weight matrix to ONNX Runtime's
// DynamicQuantizeMatMul. Weights become int8 with a scale for each column; the
// other factor is quantised as the graph runs.
func Quantise(fp32 []byte) ([]byte, error) {
	var model protos.ModelProto
	if err := proto.Unmarshal(fp32, &model); err != nil {
		return nil, err
	}
	graph := model.GetGraph()
	constants := map[string]*protos.TensorProto{}
	for _, t := range graph.GetInitializer() {
		constants[t.GetName()] = t
	}
	used, rewritten := map[string]bool{}, false
	for _, node := range graph.GetNode() {
		if node.GetOpType() == "MatMul" {
			if weight := constants[node.GetInput()[1]]; len(weight.GetDims()) == 2 && weight.GetDims()[1] >= narrowest {
				values, scales := quantiseColumns(weight, node.GetOutput()[0])
				graph.Initializer = append(graph.Initializer, values, scales)
				node.OpType, node.Domain = "DynamicQuantizeMatMul", microsoftDomain
				node.Input = []string{node.GetInput()[0], values.GetName(), scales.GetName()}
				rewritten = true
			}
		}
		for _, input := range node.GetInput() {
			used[input] = true
		}
	}
	if !rewritten {
		return nil, errors.New("the graph has no weight matrix to quantise")
	}
	graph.Initializer = slices.DeleteFunc(graph.Initializer, func(t *protos.TensorProto) bool { return !used[t.GetName()] })
	model.OpsetImport = append(model.OpsetImport, &protos.OperatorSetIdProto{Domain: microsoftDomain, Version: 1})
	return proto.MarshalOptions{Deterministic: true}.Marshal(&model)
}

func quantiseColumns(weight *protos.TensorProto, name string) (values, scales *protos.TensorProto) {
	floats := weight.GetFloatData()
	for raw := range slices.Chunk(weight.GetRawData(), 4) {
		floats = append(floats, math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	}
	columns := int(weight.GetDims()[1])
	scale := slices.Repeat([]float32{1e-12}, columns)
	for i, value := range floats {
		scale[i%columns] = max(scale[i%columns], max(value, -value)/math.MaxInt8)
	}
	quantised := make([]byte, len(floats))
	for i, value := range floats {
		quantised[i] = byte(int8(math.Round(float64(value / scale[i%columns]))))
	}
	return &protos.TensorProto{Name: name + "_int8", DataType: int32(protos.TensorProto_INT8), Dims: weight.GetDims(), RawData: quantised},
		&protos.TensorProto{Name: name + "_scale", DataType: int32(protos.TensorProto_FLOAT), Dims: weight.GetDims()[1:], FloatData: scale}
}
