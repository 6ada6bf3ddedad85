package network

import (
	"fmt"
	"math/rand/v2"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"

	"github.com/medrel/medrel/services/inference/pairwise"
	"github.com/medrel/medrel/trainer/weights"
)

// WordVectors is the name of the table that the `cnn` family reads its words from.
const WordVectors = "embeddings.word_embeddings.weight"

// The filters of Kim (2014), as Chen et al. (2019) use them.
var filterWidths = []int{3, 4, 5}

const (
	filterMaps = 100
	poolerName = "classifier.pooler"
)

// Classify is the network of a pairwise family.
//
//	ids, segments, mask [B, T] -> logits [B, L]
func (p *Pass) Classify(family string, ids, segments, mask *Node) *Node {
	var x *Node // [B*T, H]
	if family == pairwise.CNN {
		x = p.flatten(Gather(p.parameter(WordVectors), ExpandAxes(ids, -1)))
	} else {
		x = p.BERT(ids, segments, mask)
	}
	if family == pairwise.BERTLinear {
		x = p.pooler(byInstance(x, ids))
	} else {
		x = p.convolve(x, mask)
	}
	return p.dense("classifier.labels", p.headDropout(x))
}

// x [B*T, any], like [B, T] -> [B, T, any]
func byInstance(x, like *Node) *Node {
	return DynamicReshape(x, DimensionSpecFor(like, 0), DimensionSpecFor(like, 1), StaticDim(x.Shape().Dim(1)))
}

// pooler is BERT's summary of a sequence, from its [CLS].
//
//	x [B, T, H] -> [B, H]
func (p *Pass) pooler(x *Node) *Node {
	return Tanh(p.dense(poolerName, Reshape(Slice(x, AxisRange(), AxisRange(0, 1)), x.Shape().Dim(0), -1)))
}

// convolve is the one-dimensional convolutions, each with its maximum over time. A filter's
// pieces are gathered by the row of its last one, since a length that varies cannot be sliced.
//
//	x [B*T, H], mask [B, T] -> [B, widths * maps]
func (p *Pass) convolve(x, mask *Node) *Node {
	rows := DimensionSpecFor(x, 0)
	position := DynamicIota(p.Graph, dtypes.Float32, 1, DimensionSpecFor(mask, 0), DimensionSpecFor(mask, 1))
	var pooled []*Node
	for _, width := range filterWidths {
		along := func(axis int) *Node {
			return DynamicIota(p.Graph, dtypes.Int32, axis, rows, StaticDim(width), StaticDim(1))
		}
		read := Gather(x, MaxScalar(AddScalar(Add(along(0), along(1)), 1-width), 0))
		maps := activation.Relu(p.dense(filterName(width), DynamicReshape(read, rows, StaticDim(width*x.Shape().Dim(1)))))
		inText := Mul(mask, ClipScalar(AddScalar(position, 2-width), 0, 1))
		pooled = append(pooled, ReduceMax(Mul(byInstance(maps, mask), ExpandAxes(inText, -1)), 1))
	}
	return Concatenate(pooled, 1)
}

func filterName(width int) string { return fmt.Sprintf("classifier.filters_%d", width) }

func newClassifier(family string, hidden, labels int, random *rand.Rand) weights.Set {
	set := weights.Set{}
	if family == pairwise.BERTLinear {
		addDense(set, poolerName, hidden, hidden, random)
		addDense(set, "classifier.labels", hidden, labels, random)
		return set
	}
	for _, width := range filterWidths {
		addDense(set, filterName(width), width*hidden, filterMaps, random)
	}
	addDense(set, "classifier.labels", len(filterWidths)*filterMaps, labels, random)
	return set
}

// StartPooler gives heads that have a pooler the values of a pretrained.Checkpoint's, if it has one.
func StartPooler(heads, pooler weights.Set) {
	own, ok := heads[poolerName+".weight"]
	if !ok || pooler == nil {
		return
	}
	copy(own.Data, transposed(pooler["weight"]).Data)
	copy(heads[poolerName+".bias"].Data, pooler["bias"].Data)
}
