package export

import (
	"encoding/binary"
	"math"
	"slices"

	protos "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
)

const microsoftDomain = "com.microsoft"

// rewrite is an ONNX model whose nodes are being replaced.
type rewrite struct {
	model protos.ModelProto
	// old is the nodes as they were, in order. The others find things by the name of a value.
	old       []*protos.NodeProto
	constants map[string]*protos.TensorProto
	makers    map[string]*protos.NodeProto
	users     map[string][]*protos.NodeProto
}

// newRewrite returns a model with no nodes yet.
func newRewrite(model []byte) (*rewrite, error) {
	r := &rewrite{constants: map[string]*protos.TensorProto{}, makers: map[string]*protos.NodeProto{}, users: map[string][]*protos.NodeProto{}}
	if err := proto.Unmarshal(model, &r.model); err != nil {
		return nil, err
	}
	graph := r.model.GetGraph()
	for _, t := range graph.GetInitializer() {
		r.constants[t.GetName()] = t
	}
	r.old, graph.Node = graph.GetNode(), nil
	for _, node := range r.old {
		r.makers[node.GetOutput()[0]] = node
		for _, input := range node.GetInput() {
			r.users[input] = append(r.users[input], node)
		}
	}
	return r, nil
}

func (r *rewrite) keep(node *protos.NodeProto) *protos.NodeProto {
	r.model.Graph.Node = append(r.model.Graph.Node, node)
	return node
}

func (r *rewrite) add(operator, output string, inputs ...string) *protos.NodeProto {
	return r.keep(&protos.NodeProto{OpType: operator, Input: inputs, Output: []string{output}})
}

func (r *rewrite) cast(output, input string, to protos.TensorProto_DataType) {
	r.add("Cast", output, input).Attribute = integer("to", int64(to))
}

func integer(name string, value int64) []*protos.AttributeProto {
	return []*protos.AttributeProto{{Name: name, Type: protos.AttributeProto_INT, I: value}}
}

// constant adds one, and returns its name.
func (r *rewrite) constant(name string, kind protos.TensorProto_DataType, raw []byte, dims ...int64) string {
	t := &protos.TensorProto{Name: name, DataType: int32(kind), Dims: dims, RawData: raw}
	r.model.Graph.Initializer = append(r.model.Graph.Initializer, t)
	return name
}

func (r *rewrite) floats(name string, values []float32, dims ...int64) string {
	raw := make([]byte, 0, 4*len(values))
	for _, value := range values {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(value))
	}
	return r.constant(name, protos.TensorProto_FLOAT, raw, dims...)
}

// floatsOf returns a copy of a float tensor's values.
func floatsOf(t *protos.TensorProto) []float32 {
	values := slices.Grow(slices.Clone(t.GetFloatData()), len(t.GetRawData())/4)
	for raw := range slices.Chunk(t.GetRawData(), 4) {
		values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	}
	return values
}

// finish returns the model, without the constants that it no longer uses.
func (r *rewrite) finish() ([]byte, error) {
	graph, used := r.model.GetGraph(), map[string]bool{}
	for _, node := range graph.GetNode() {
		for _, input := range node.GetInput() {
			used[input] = true
		}
	}
	graph.Initializer = slices.DeleteFunc(graph.GetInitializer(), func(t *protos.TensorProto) bool { return !used[t.GetName()] })
	if !slices.ContainsFunc(r.model.GetOpsetImport(), func(set *protos.OperatorSetIdProto) bool { return set.GetDomain() == microsoftDomain }) {
		r.model.OpsetImport = append(r.model.OpsetImport, &protos.OperatorSetIdProto{Domain: microsoftDomain, Version: 1})
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(&r.model)
}
