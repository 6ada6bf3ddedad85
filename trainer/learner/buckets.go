package learner

import (
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/medrel/medrel/services/inference/document"
)

// GoMLX's gradients are only right on static shapes, and each shape is compiled
// anew. So inputs are padded to a few sizes: finely where the encoder pays for
// the padding, and coarsely where only the heads do.

func lengthBucket(n int) int { return (n + 31) / 32 * 32 }

func pairBucket(n int) int {
	bucket := 64
	for bucket < n {
		bucket *= 3
	}
	return bucket
}

func padded[T int32 | float32](data []T, shape ...int) *tensors.Tensor {
	size := 1
	for _, n := range shape {
		size *= n
	}
	all := make([]T, size)
	copy(all, data)
	return tensors.FromFlatDataAndDimensions(all, shape...)
}

func paddedRows(m document.Matrix, rows int) *tensors.Tensor { return padded(m.Data, rows, m.Width) }

func unpadded(data []float32, paddedRows, rows int) document.Matrix {
	return document.Matrix{Width: len(data) / paddedRows, Data: data}.Rows(0, rows)
}

// windowTensors returns the ids and mask [B, T] of windows of one length, and T.
func windowTensors(longest int, windows ...[]int32) (ids, mask *tensors.Tensor, length int) {
	length = min(lengthBucket(len(windows[0])), longest)
	allIDs, allMask := make([]int32, len(windows)*length), make([]float32, len(windows)*length)
	for w, window := range windows {
		for i, id := range window {
			allIDs[w*length+i], allMask[w*length+i] = id, 1
		}
	}
	return padded(allIDs, len(windows), length), padded(allMask, len(windows), length), length
}

// batchTensors returns the inputs that network.PairsOf names, and their number of rows.
func batchTensors(batch *document.Batch) (inputs []*tensors.Tensor, rows int) {
	rows = pairBucket(max(len(batch.Heads), batch.Mentions.Len()))
	return []*tensors.Tensor{
		paddedRows(batch.Mentions, rows), padded(batch.Heads, rows), padded(batch.Tails, rows),
		paddedRows(batch.Ranges, rows), paddedRows(batch.Features, rows),
	}, rows
}
