package network

import (
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference/rpcnn"
	"github.com/medrel/medrel/trainer/weights"
)

const positionWidth = 5

var gramWidths = []int{3, rpcnn.GramWords}

// RPCNN is the network of Li et al. (2018), with the parts that a model's switches name.
//
// Shapes: N words of I instances, in S pieces; G different n-grams; C candidates of K instances.
type RPCNN struct {
	*Pass
	Model *medrelv1.Manifest
}

// Words is an rpcnn.Batch in a graph.
type Words struct {
	Grams                           *Node // [G, 4]
	Gram, FromHead, FromTail, Piece *Node // [N, 1]
	// Blank is zeros, and says how many pieces there are.
	Blank *Node // [S, 1]
}

// WordsOf names the first six nodes, which are in the order of the fields.
func WordsOf(in []*Node) Words { return Words{in[0], in[1], in[2], in[3], in[4], in[5]} }

// Encode is the first of the two graphs that are served. It ends with the LSTM's
// product with its input, which need not wait for the step before.
//
//	-> [I, any]
func (r RPCNN) Encode(in Words) *Node {
	maps := r.convolve(in)                                                            // [N, maps]
	pooled := Add(in.Blank, Const(r.Graph, [][]float32{make([]float32, rpcnn.Maps)})) // [S, maps]
	if r.Model.GetSwitches().GetAttention() {
		pooled = r.attend(pooled, maps, in)
	} else {
		pooled = ScatterMax(pooled, in.Piece, maps, true, false)
	}
	instances := r.headDropout(DynamicReshape(pooled, NamedInferredDim("instances"), StaticDim(rpcnn.Pieces(r.Model)*rpcnn.Maps)))
	if !r.Model.GetSwitches().GetRecurrent() {
		return instances
	}
	return r.dense("rpcnn.lstm.input", instances)
}

// convolve runs the filters over each word's vector and two positions. A filter is
// linear, so its three parts can each run over their own n-grams, which are far fewer.
//
//	-> [N, maps]
func (r RPCNN) convolve(in Words) *Node {
	around := make([][]int32, rpcnn.Distances)
	for p := range around {
		for i := range rpcnn.GramWords {
			around[p] = append(around[p], int32(max(0, min(p+i-1, rpcnn.Distances-1))))
		}
	}
	vectors := func(table string, grams *Node) *Node { return Gather(r.parameter(table), ExpandAxes(grams, -1)) }
	words := r.filters("words", r.encoderDropout(vectors(WordVectors, in.Grams)))
	head := r.filters("head", vectors("rpcnn.positions.head", Const(r.Graph, around)))
	tail := r.filters("tail", vectors("rpcnn.positions.tail", Const(r.Graph, around)))
	return activation.Relu(Add(Add(Gather(words, in.Gram), Gather(head, in.FromHead)), Gather(tail, in.FromTail)))
}

// filters is one part of the filters of both widths.
//
//	grams [any, 4, D] -> [any, maps]
func (r RPCNN) filters(part string, grams *Node) *Node {
	size := grams.Shape().Dim(2)
	flat := DynamicReshape(grams, DimensionSpecFor(grams, 0), StaticDim(rpcnn.GramWords*size))
	var maps []*Node
	for _, width := range gramWidths {
		maps = append(maps, r.dense(gramFilterName(part, width), Slice(flat, AxisRange(), AxisRange(0, width*size))))
	}
	return Concatenate(maps, 1)
}

// attend is the attention pooling of Wang et al. (2016). Each class weighs the words
// of a piece by their correlation with its vector, and each map keeps its highest mean.
//
//	zeros [S, maps], maps [N, maps] -> [S, maps]
func (r RPCNN) attend(zeros, maps *Node, in Words) *Node {
	correlation := r.lowRank(maps, r.parameter("rpcnn.attention.correlation"), r.parameter("rpcnn.attention.classes")) // [N, classes]
	// The bounds only keep the sums finite.
	odds := Exp(ClipScalar(correlation, -30, 30))
	classes := odds.Shape().Dim(1)
	totals := ScatterSum(Add(in.Blank, Const(r.Graph, [][]float32{make([]float32, classes)})), in.Piece, odds, true, false)
	attention := Div(odds, Gather(totals, in.Piece))
	var pooled *Node
	for class := range classes {
		mean := ScatterSum(zeros, in.Piece, Mul(maps, Slice(attention, AxisRange(), AxisElem(class))), true, false)
		if class > 0 {
			mean = Max(pooled, mean)
		}
		pooled = mean
	}
	return pooled
}

// Step is the second graph that is served.
//
//	instances [C, any], states [C, any], features [C, F] -> states, logits [C, L]
func (r RPCNN) Step(instances, states, features *Node) []*Node {
	if !r.Model.GetSwitches().GetRecurrent() {
		return []*Node{Add(instances, states), r.classify(instances, features)}
	}
	hidden, cell := r.lstm(instances, cells(states, 0), cells(states, 1), nil)
	return []*Node{Concatenate([]*Node{hidden, cell}, 1), r.classify(hidden, features)}
}

// Read is all the Steps of some candidates in one graph, to train on. Those with
// fewer instances begin later.
//
//	instances [I, any]; order, begun [C, K]; features [C, F] -> logits [C, L]
func (r RPCNN) Read(instances, order, begun, features *Node) *Node {
	at := func(x *Node, step int) *Node { return Slice(x, AxisRange(), AxisElem(step)) }
	if !r.Model.GetSwitches().GetRecurrent() {
		return r.classify(Gather(instances, order), features)
	}
	hidden := ZerosLike(cells(Gather(instances, at(order, 0)), 0))
	cell := hidden
	for step := range order.Shape().Dim(1) {
		hidden, cell = r.lstm(Gather(instances, at(order, step)), hidden, cell, at(begun, step))
	}
	return r.classify(hidden, features)
}

// lstm is one step. A row's state stays 0 while begun, which may be nil, is 0.
//
//	input [C, 4 cells]; hidden, cell [C, cells]; begun [C, 1] -> hidden, cell
func (r RPCNN) lstm(input, hidden, cell, begun *Node) (_, _ *Node) {
	gates := Add(input, DotProduct(hidden, r.parameter("rpcnn.lstm.hidden")))
	cell = Add(Mul(Sigmoid(cells(gates, 0)), cell), Mul(Sigmoid(cells(gates, 1)), Tanh(cells(gates, 2))))
	if begun != nil {
		cell = Mul(cell, begun)
	}
	return Mul(Sigmoid(cells(gates, 3)), Tanh(cell)), cell
}

func cells(x *Node, i int) *Node {
	return Slice(x, AxisRange(), AxisRange(i*rpcnn.Cells, (i+1)*rpcnn.Cells))
}

// classify is the output layer, on what was read and on the features made dense.
//
//	text [C, any], features [C, F] -> logits [C, L]
func (r RPCNN) classify(text, features *Node) *Node {
	if len(r.Model.GetFeatures()) > 0 {
		text = Concatenate([]*Node{text, activation.Relu(r.dense("rpcnn.features", features))}, 1)
	}
	return r.dense("rpcnn.labels", r.headDropout(text))
}

func gramFilterName(part string, width int) string {
	return fmt.Sprintf("rpcnn.filters_%d.%s", width, part)
}

func newRPCNN(model *medrelv1.Manifest, width int, random *rand.Rand) weights.Set {
	set, labels := weights.Set{}, len(model.GetTask().GetRelations())
	for _, gram := range gramWidths {
		addDense(set, gramFilterName("words", gram), gram*int(model.GetEncoder().GetHiddenSize()), rpcnn.Maps/len(gramWidths), random)
		addDense(set, gramFilterName("head", gram), gram*positionWidth, rpcnn.Maps/len(gramWidths), random)
		addDense(set, gramFilterName("tail", gram), gram*positionWidth, rpcnn.Maps/len(gramWidths), random)
	}
	set["rpcnn.positions.head"], set["rpcnn.positions.tail"] = uniform(rpcnn.Distances, positionWidth, random), uniform(rpcnn.Distances, positionWidth, random)
	if model.GetSwitches().GetAttention() {
		classes := zeros(labels+1, labels+1)
		for i := range labels + 1 {
			classes.Data[i*(labels+2)] = 1
		}
		set["rpcnn.attention.correlation"], set["rpcnn.attention.classes"] = uniform(rpcnn.Maps, labels+1, random), classes
	}
	read := rpcnn.Pieces(model) * rpcnn.Maps
	if model.GetSwitches().GetRecurrent() {
		addDense(set, "rpcnn.lstm.input", read, 4*rpcnn.Cells, random)
		// The first gate forgets, and starts off remembering.
		copy(set["rpcnn.lstm.input.bias"].Data, slices.Repeat([]float32{1}, rpcnn.Cells))
		set["rpcnn.lstm.hidden"], read = uniform(rpcnn.Cells, 4*rpcnn.Cells, random), rpcnn.Cells
	}
	if features := len(model.GetFeatures()); features > 0 {
		addDense(set, "rpcnn.features", features, width, random)
		read += width
	}
	addDense(set, "rpcnn.labels", read, labels, random)
	return set
}
