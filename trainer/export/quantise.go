package export

import (
	"errors"
	"math"
	"slices"

	protos "github.com/gomlx/compute-onnx/support/protos"
)

const (
	// narrowest is the fewest columns worth quantising. It spares the tag layer,
	// which costs nothing and decides every mention.
	narrowest = 32
	// shortestTable is the fewest rows of a table worth quantising. It spares the positions.
	shortestTable = 1024
	// dampingPower was chosen by the error of the states on development text.
	dampingPower = 1.5
	// GELU is never under geluLeast, so of a byte's levels only geluZero lie below its 0.
	geluLeast, geluZero = -0.17, 20
)

// quantiser holds the names of the constants that its nodes share.
type quantiser struct {
	*rewrite
	lastAxis, one, geluZero, geluStep, leastGELUStep string
	// dampings are those applied so far, by the value damped.
	dampings map[string][]float32
}

// Quantise makes a graph's weight matrices int8, with a scale for each column, and its
// table of words, with one for each row. The other factor of a product is quantised as
// the graph runs. One scale for all of that would double the error of a BERT's states,
// since it has a few huge columns after each layer norm, and a few huge rows after GELU.
func Quantise(fp32 []byte) ([]byte, error) {
	r, err := newRewrite(fp32)
	if err != nil {
		return nil, err
	}
	q := quantiser{
		rewrite: r, dampings: map[string][]float32{},
		lastAxis:      r.constant("int8_last_axis", protos.TensorProto_INT64, slices.Repeat([]byte{0xff}, 8), 1),
		one:           r.floats("int8_one", []float32{1}),
		geluZero:      r.constant("int8_gelu_zero", protos.TensorProto_UINT8, []byte{geluZero}),
		geluStep:      r.floats("int8_gelu_step", []float32{1.0 / (math.MaxUint8 - geluZero)}),
		leastGELUStep: r.floats("int8_least_gelu_step", []float32{-geluLeast / geluZero}),
	}
	products, absorbed := 0, map[*protos.NodeProto]bool{}
	for _, node := range r.old {
		switch {
		case absorbed[node]:
		case node.GetOpType() == "MatMul" && q.isMatrix(node.GetInput()[1], 1, narrowest):
			absorbed[q.product(node)] = true
			products++
		case node.GetOpType() == "Gather" && q.isMatrix(node.GetInput()[0], shortestTable, narrowest):
			q.lookUp(node)
		default:
			r.keep(node)
		}
	}
	if products == 0 {
		return nil, errors.New("the graph has no weight matrix to quantise")
	}
	return r.finish()
}

// unsigned shifts the weights of an int8 graph's products, and their zeros, by 128. The sums
// stay the same, and CPUs without VNNI need that form.
func unsigned(quantised []byte) ([]byte, error) {
	r, err := newRewrite(quantised)
	if err != nil {
		return nil, err
	}
	for _, node := range r.old {
		if r.keep(node).GetDomain() != microsoftDomain {
			continue
		}
		for _, input := range node.GetInput() {
			if t := r.constants[input]; t.GetDataType() == int32(protos.TensorProto_INT8) {
				t.DataType = int32(protos.TensorProto_UINT8)
				for i := range t.GetRawData() {
					t.RawData[i] += 128
				}
			}
		}
	}
	return r.finish()
}

// isMatrix says whether a value is a constant matrix of at least a size.
func (q quantiser) isMatrix(name string, rows, columns int64) bool {
	dims := q.constants[name].GetDims()
	return len(dims) == 2 && dims[0] >= rows && dims[1] >= columns
}

// product replaces x W. If it takes in the node that adds the bias, it returns that.
func (q quantiser) product(node *protos.NodeProto) (absorbed *protos.NodeProto) {
	x, y, weight := node.GetInput()[0], node.GetOutput()[0], q.constants[node.GetInput()[1]]
	values, columns, maker := floatsOf(weight), int(weight.GetDims()[1]), q.makers[x]
	if maker.GetOpType() == "LayerNormalization" {
		var damping []float32
		x, damping = q.damp(maker)
		for i := range values {
			values[i] /= damping[i/columns]
		}
	}
	levels, steps := levelsOf(values, columns, func(i int) int { return i % columns })
	w, scales := q.constant(y+"_int8", protos.TensorProto_INT8, levels, weight.GetDims()...), q.floats(y+"_scales", steps, int64(columns))
	// Without VNNI, ONNX Runtime shifts each matrix and its zero to uint8, so none may be shared.
	zero := q.constant(y+"_zero", protos.TensorProto_INT8, []byte{0})
	if maker.GetOpType() == "Gelu" {
		q.byRows(y, x, w, scales, zero)
		return nil
	}
	inputs := []string{x, w, scales, zero}
	if users := q.users[y]; len(users) == 1 && users[0].GetOpType() == "Add" {
		if bias := users[0].GetInput()[1]; slices.Equal(q.constants[bias].GetDims(), weight.GetDims()[1:]) {
			absorbed, y, inputs = users[0], users[0].GetOutput()[0], append(inputs, bias)
		}
	}
	q.add("DynamicQuantizeMatMul", y, inputs...).Domain = microsoftDomain
	return absorbed
}

// damp shrinks those columns of a layer norm's output whose gain is above the median.
// It returns the result, and the factor of each column, which the weights must undo.
func (q quantiser) damp(norm *protos.NodeProto) (damped string, damping []float32) {
	x := norm.GetOutput()[0]
	damped = x + "_damped"
	if damping, done := q.dampings[x]; done {
		return damped, damping
	}
	damping = floatsOf(q.constants[norm.GetInput()[1]])
	for i, gain := range damping {
		damping[i] = max(gain, -gain, 1e-6)
	}
	median := slices.Sorted(slices.Values(damping))[len(damping)/2]
	for i, gain := range damping {
		damping[i] = float32(math.Pow(float64(min(1, median/gain)), dampingPower))
	}
	q.dampings[x] = damping
	q.add("Mul", damped, x, q.floats(x+"_damping", damping, int64(len(damping))))
	return damped, damping
}

// byRows is y = x W, where x is a matrix from GELU, with a scale for each of its rows.
func (q quantiser) byRows(y, x, w, scales, zero string) {
	q.add("ReduceMax", y+"_largest", x, q.lastAxis)
	q.add("Mul", y+"_fitted", y+"_largest", q.geluStep)
	q.add("Max", y+"_step", y+"_fitted", q.leastGELUStep)
	q.add("Squeeze", y+"_steps", y+"_step", q.lastAxis)
	q.add("Shape", y+"_rows", y+"_steps")
	q.add("Expand", y+"_zeros", q.geluZero, y+"_rows")
	q.add("QuantizeLinear", y+"_levels", x, y+"_steps", y+"_zeros").Attribute = integer("axis", 0)
	q.add("MatMulIntegerToFloat", y+"_product", y+"_levels", w, q.one, scales, q.geluZero, zero).Domain = microsoftDomain
	q.add("Mul", y, y+"_product", y+"_step")
}

// lookUp replaces a gathering of rows. It is no faster, but the graph loads much sooner.
func (q quantiser) lookUp(node *protos.NodeProto) {
	table, ids, y := q.constants[node.GetInput()[0]], node.GetInput()[1], node.GetOutput()[0]
	rows, columns := table.GetDims()[0], int(table.GetDims()[1])
	levels, steps := levelsOf(floatsOf(table), int(rows), func(i int) int { return i / columns })
	q.add("Gather", y+"_levels", q.constant(y+"_int8", protos.TensorProto_INT8, levels, table.GetDims()...), ids)
	q.add("Gather", y+"_step", q.floats(y+"_scales", steps, rows, 1), ids)
	q.cast(y+"_unscaled", y+"_levels", protos.TensorProto_FLOAT)
	q.add("Mul", y, y+"_unscaled", y+"_step")
}

// levelsOf rounds values to int8, with a step of its own for each group of them.
func levelsOf(values []float32, groups int, groupOf func(i int) int) (levels []byte, steps []float32) {
	levels, steps = make([]byte, len(values)), slices.Repeat([]float32{1e-12}, groups)
	for i, value := range values {
		group := groupOf(i)
		steps[group] = max(steps[group], max(value, -value)/math.MaxInt8)
	}
	for i, value := range values {
		levels[i] = byte(int8(math.Round(float64(value / steps[groupOf(i)]))))
	}
	return levels, steps
}
