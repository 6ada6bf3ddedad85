package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// BatchedEncoder is the signature of the fp16 encoder. mask is 1 on pieces and 0 on padding.
var BatchedEncoder = Signature{Inputs: []string{"ids", "mask"}, Outputs: Encoder.Outputs}

const (
	// BatchWindows is how many windows it takes to fill one batch while another runs.
	BatchWindows = 64
	batchPieces  = 8192
)

// encodeBatch pads windows to the longest, and runs the fp16 encoder on them.
func (g *Graphs) encodeBatch(windows [][]int32) ([]encoded, error) {
	length := len(slices.MaxFunc(windows, func(a, b []int32) int { return len(a) - len(b) }))
	ids, mask := make([]int32, len(windows)*length), make([]float32, len(windows)*length)
	for w, window := range windows {
		for i, id := range window {
			ids[w*length+i], mask[w*length+i] = id, 1
		}
	}
	all := g.newEncoded(len(ids))
	err := runBound(g.encoder, BatchedEncoder, of(ids, len(windows), length), of(mask, len(windows), length), matrix(all.states), matrix(all.tags))
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime: %w", err)
	}
	results := make([]encoded, len(windows))
	for w, window := range windows {
		start, end := w*length, w*length+len(window)
		results[w] = encoded{all.states.Rows(start, end), all.tags.Rows(start, end)}
	}
	return results, nil
}

// check fails if a value passed fp16's largest. The layer norm after it spoils its whole
// row, so the tags tell.
func (e encoded) check() error {
	if slices.ContainsFunc(e.tags.Data, func(x float32) bool { return math.IsNaN(float64(x)) }) {
		return errors.New("this model's values are too large for fp16: use --precision fp32")
	}
	return nil
}

// runBound runs a graph through I/O binding. The tensors are its inputs, then its outputs.
func runBound(session *ort.DynamicAdvancedSession, signature Signature, tensors ...tensor) error {
	return withValues(tensors, func(values []ort.Value) error {
		binding, err := session.CreateIoBinding()
		if err != nil {
			return err
		}
		defer destroy(binding)
		for i, name := range signature.Inputs {
			err = errors.Join(err, binding.BindInput(name, values[i]))
		}
		for i, name := range signature.Outputs {
			err = errors.Join(err, binding.BindOutput(name, values[len(signature.Inputs)+i]))
		}
		if err != nil {
			return err
		}
		return session.RunWithBinding(binding)
	})
}
