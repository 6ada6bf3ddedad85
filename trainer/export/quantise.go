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
	// blockSize is how many terms of a product share a scale.
	blockSize      = 128
	int8Arithmetic = 4
)

// Quantise rewrites each product with a weight matrix to ONNX Runtime's MatMulNBits,
// in 8 bits. Both factors have a scale for each block of terms, the other one as
// the graph runs. With one scale for a whole input, as DynamicQuantizeMatMul has, a
// BERT's few huge values make the error of its states three times as large.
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
				node.OpType, node.Domain = "MatMulNBits", microsoftDomain
				node.Attribute = []*protos.AttributeProto{
					attribute("K", weight.GetDims()[0]), attribute("N", weight.GetDims()[1]), attribute("bits", 8),
					attribute("block_size", blockSize), attribute("accuracy_level", int8Arithmetic),
				}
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
	graph.Initializer = slices.DeleteFunc(graph.GetInitializer(), func(t *protos.TensorProto) bool { return !used[t.GetName()] })
	model.OpsetImport = append(model.OpsetImport, &protos.OperatorSetIdProto{Domain: microsoftDomain, Version: 1})
	return proto.MarshalOptions{Deterministic: true}.Marshal(&model)
}

func quantiseColumns(weight *protos.TensorProto, name string) (values, scales *protos.TensorProto) {
	floats := weight.GetFloatData()
	for raw := range slices.Chunk(weight.GetRawData(), 4) {
		floats = append(floats, math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	}
	terms, columns := int(weight.GetDims()[0]), int(weight.GetDims()[1])
	blocks := (terms + blockSize - 1) / blockSize
	blockOf := func(i int) int { return i%columns*blocks + i/columns/blockSize }
	scale := slices.Repeat([]float32{1e-12}, columns*blocks)
	for i, value := range floats {
		scale[blockOf(i)] = max(scale[blockOf(i)], max(value, -value)/math.MaxInt8)
	}
	const zero = 128
	quantised := slices.Repeat([]byte{zero}, columns*blocks*blockSize)
	for i, value := range floats {
		quantised[blockOf(i)*blockSize+i/columns%blockSize] = byte(zero + math.Round(float64(value/scale[blockOf(i)])))
	}
	shape := []int64{int64(columns), int64(blocks), blockSize}
	return &protos.TensorProto{Name: name + "_int8", DataType: int32(protos.TensorProto_UINT8), Dims: shape, RawData: quantised},
		&protos.TensorProto{Name: name + "_scale", DataType: int32(protos.TensorProto_FLOAT), Dims: shape[:2], FloatData: scale}
}

func attribute(name string, value int64) *protos.AttributeProto {
	return &protos.AttributeProto{Name: name, Type: protos.AttributeProto_INT, I: value}
}
