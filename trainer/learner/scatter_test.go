package learner

import (
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/services/inference/onnx"
)

// onCPU runs a graph of a table and one row's index.
func onCPU(t *testing.T, table *tensors.Tensor, build func(table, row *graph.Node) []*graph.Node) []*tensors.Tensor {
	t.Helper()
	backend, err := newBackend(onnx.CPU)
	require.NoError(t, err)
	t.Cleanup(backend.Finalize)
	exec, err := graph.NewExec(backend, build)
	require.NoError(t, err)
	results, err := exec.Call(table, [][]int32{{1}})
	require.NoError(t, err)
	return results
}

// turned takes any free memory of x's size, and gives it another shape.
func turned(x *graph.Node) *graph.Node {
	x = graph.Transpose(x, 0, 1)
	return graph.Add(graph.Mul(graph.Abs(x), graph.Neg(x)), graph.Mul(graph.Sign(x), graph.Square(x)))
}

func TestAScatterOutlivesAnOperandThatItShares(t *testing.T) {
	for name, c := range map[string]struct {
		scatter func(operand, rows, updates *graph.Node, sorted, unique bool) *graph.Node
		want    []float32
	}{
		"sum": {graph.ScatterSum, []float32{-9, -10, -11}},
		"max": {graph.ScatterMax, []float32{-4, -5, -5}},
		"min": {graph.ScatterMin, []float32{-5, -5, -6}},
	} {
		t.Run(name, func(t *testing.T) {
			results := onCPU(t, tensors.FromValue([][]float32{{1, 2, 3}, {4, 5, 6}}), func(table, row *graph.Node) []*graph.Node {
				shared := graph.Neg(table)
				scattered := c.scatter(shared, row, graph.Const(table.Graph(), [][]float32{{-5, -5, -5}}), true, false)
				return []*graph.Node{scattered, turned(graph.Sub(shared, scattered))}
			})
			assert.Equal(t, [][]float32{{-1, -2, -3}, c.want}, results[0].Value())
		})
	}
}

// The gradient of a gather scatters into zeros, which tables of one shape share. Only zeros under 4 MiB are kept for good.
func TestLargeTablesOfOneShapeGetTheirGradients(t *testing.T) {
	const rows, width = 2048, 768
	results := onCPU(t, tensors.FromShape(shapes.Make(dtypes.Float32, rows, width)), func(table, row *graph.Node) []*graph.Node {
		other := graph.OnePlus(table)
		loss := graph.ReduceAllSum(graph.Add(graph.Gather(table, row), graph.MulScalar(graph.Gather(other, row), 2)))
		gradients := autodiff.Gradient(loss, table, other)
		return append(gradients, turned(gradients[0]))
	})
	for i, want := range []float32{3, 2} {
		require.Equal(t, []int{rows, width}, results[i].Shape().Dimensions)
		assert.InDelta(t, want, results[i].Value().([][]float32)[1][0], 0)
	}
}
