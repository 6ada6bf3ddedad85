package network

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// Encode is the first of the two graphs that are served; PairHead is the second.
//
//	ids, mask [B, T] -> states [B*T, H], tags [B*T, tags]
func (p *Pass) Encode(ids, mask *Node) []*Node {
	states := p.BERT(ids, nil, mask)
	return []*Node{states, p.MentionHead(states)}
}

// MentionHead gives the log-probability of each tag.
//
//	states [N, H] -> [N, tags]
func (p *Pass) MentionHead(states *Node) *Node {
	return LogSoftmax(p.dense("mentions.tags", p.headDropout(states)))
}

// Pairs is a document.Batch in a graph.
type Pairs struct {
	Mentions     *Node // [M, 2]
	Heads, Tails *Node // [P]
	Ranges       *Node // [P, 6]
	Features     *Node // [P, features]
}

// PairsOf names the first five nodes, which are in the order of the fields.
func PairsOf(nodes []*Node) Pairs { return Pairs{nodes[0], nodes[1], nodes[2], nodes[3], nodes[4]} }

// PairHead scores each mention pair from its two spans, the text between them,
// what it attends to in its sentences, and its features.
//
//	states [N, H] -> logits [P, L]
func (p *Pass) PairHead(states *Node, in Pairs) *Node {
	states = p.headDropout(states)
	mentions := mean(covers(in.Mentions, 0, states), states)                        // [M, H]
	head := Gather(Tanh(p.dense("pairs.head", mentions)), ExpandAxes(in.Heads, -1)) // [P, width]
	tail := Gather(Tanh(p.dense("pairs.tail", mentions)), ExpandAxes(in.Tails, -1)) // [P, width]
	spans := p.headDropout(Concatenate([]*Node{head, tail, Mul(head, tail)}, 1))    // [P, 3 width]
	between := covers(in.Ranges, 0, states)                                         // [P, N]
	sentences := Max(covers(in.Ranges, 1, states), covers(in.Ranges, 2, states))    // [P, N]
	context := p.attend(states, spans, between, sentences)                          // [P, H]
	text := p.headDropout(Concatenate([]*Node{mean(between, states), context}, 1))  // [P, 2 H]
	hidden := Add(Add(p.dense("pairs.spans", spans), p.dense("pairs.text", text)), p.dense("pairs.features", in.Features))
	return Add(p.dense("pairs.labels", p.headDropout(activation.Gelu(hidden))), p.dense("pairs.prior", in.Features))
}

// attend pools the states of each pair's sentences, by what its spans look for.
//
//	spans [P, any]; between, sentences [P, N] -> [P, H]
func (p *Pass) attend(states, spans, between, sentences *Node) *Node {
	query, key := p.dense("pairs.query", spans), DotProduct(states, p.parameter("pairs.key.weight"))
	logits := MulScalar(Einsum("pd,nd->pn", query, key), 1/math.Sqrt(attentionWidth))
	logits = Add(logits, Mul(between, p.dense("pairs.between", spans)))
	// A pair whose sentences hold no piece attends to nothing, not to its neighbours'.
	return DotProduct(Mul(Softmax(Add(logits, MulScalar(OneMinus(sentences), excluded))), sentences), states)
}

// covers is 1 where a piece lies in the i-th range of a row, and 0 elsewhere.
//
//	ranges [R, 2 any] -> [R, N]
func covers(ranges *Node, i int, states *Node) *Node {
	piece := DynamicIota(ranges.Graph(), dtypes.Float32, 1, StaticDim(1), DimensionSpecFor(states, 0))
	start, end := Slice(ranges, AxisRange(), AxisElem(2*i)), Slice(ranges, AxisRange(), AxisElem(2*i+1))
	return ConvertDType(LogicalAnd(GreaterOrEqual(piece, start), LessThan(piece, end)), dtypes.Float32)
}

// mean averages the covered states of each row; it is 0 for a row that covers none.
//
//	covered [R, N], states [N, H] -> [R, H]
func mean(covered, states *Node) *Node {
	return Div(DotProduct(covered, states), MaxScalar(ExpandAxes(ReduceSum(covered, 1), -1), 1))
}
