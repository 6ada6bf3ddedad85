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

// The constants that the added nodes read.
const (
	lastAxis   = "quantise_last_axis"
	leastScale = "quantise_least_scale"
)

// Quantise rewrites each product with a weight matrix to ONNX Runtime's
// DynamicQuantizeMatMul. Weights become int8 with a scale for each column. The other
// factor is quantised as the graph runs, with one scale, so each of its rows is
// first divided by its largest value: a BERT has a few huge rows, which would
// otherwise double the error of its states.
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
	var nodes []*protos.NodeProto
	add := func(domain, operator, output string, inputs ...string) {
		nodes = append(nodes, &protos.NodeProto{Domain: domain, OpType: operator, Input: inputs, Output: []string{output}})
	}
	levelled := map[string]bool{}
	for _, node := range graph.GetNode() {
		var weight *protos.TensorProto
		if node.GetOpType() == "MatMul" {
			weight = constants[node.GetInput()[1]]
		}
		if len(weight.GetDims()) != 2 || weight.GetDims()[1] < narrowest {
			nodes = append(nodes, node)
			continue
		}
		x, y := node.GetInput()[0], node.GetOutput()[0]
		if !levelled[x] {
			levelled[x] = true
			add("", "Abs", x+"_sizes", x)
			add("", "ReduceMax", x+"_largest", x+"_sizes", lastAxis)
			add("", "Max", x+"_scale", x+"_largest", leastScale)
			add("", "Div", x+"_level", x, x+"_scale")
		}
		values, scales := quantiseColumns(weight, y+"_weight")
		graph.Initializer = append(graph.Initializer, values, scales)
		add(microsoftDomain, "DynamicQuantizeMatMul", y+"_product", x+"_level", values.GetName(), scales.GetName())
		add("", "Mul", y, y+"_product", x+"_scale")
	}
	if len(levelled) == 0 {
		return nil, errors.New("the graph has no weight matrix to quantise")
	}
	used := map[string]bool{}
	for _, node := range nodes {
		for _, input := range node.GetInput() {
			used[input] = true
		}
	}
	graph.Node = nodes
	graph.Initializer = append(slices.DeleteFunc(graph.GetInitializer(), func(t *protos.TensorProto) bool { return !used[t.GetName()] }),
		&protos.TensorProto{Name: lastAxis, DataType: int32(protos.TensorProto_INT64), Dims: []int64{1}, Int64Data: []int64{-1}},
		&protos.TensorProto{Name: leastScale, DataType: int32(protos.TensorProto_FLOAT), FloatData: []float32{1e-12}},
	)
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
