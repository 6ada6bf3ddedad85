package onnx

import (
	"context"

	ort "github.com/yalue/onnxruntime_go"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/document"
)

// The graphs of a bundle. Only the `document` family has a pair head of its own.
const (
	EncoderInt8File = "encoder.int8.onnx"
	EncoderFP16File = "encoder.fp16.onnx"
	EncoderFP32File = "encoder.fp32.onnx"
	PairsFile       = "pairs.onnx"
)

// The signatures of the encoder and of the pair head.
var (
	Encoder = Signature{Inputs: []string{"ids"}, Outputs: []string{"states", "tags"}}
	Pairs   = Signature{Inputs: []string{"states", "mentions", "heads", "tails", "ranges", "features"}, Outputs: []string{"logits"}}
)

// Graphs is a loaded `document` model. It is a document.Graphs, and safe for concurrent use.
//
// Each window runs alone and unpadded, so no document's answer depends on another.
type Graphs struct {
	sessions
	Manifest       *medrelv1.Manifest
	encoder, pairs *ort.DynamicAdvancedSession
}

// Open loads a `document` bundle's graphs.
func Open(ctx context.Context, b *bundle.Bundle, o Options) (g *Graphs, err error) {
	g = &Graphs{Manifest: b.Manifest}
	if g.encoder, err = g.open(ctx, b, o, o.encoderFile(), Encoder); err != nil {
		return nil, err
	}
	if g.pairs, err = g.open(ctx, b, o, PairsFile, Pairs); err != nil {
		return nil, err
	}
	return g, nil
}

// Encode implements document.Graphs.
func (g *Graphs) Encode(ctx context.Context, ids []int32) (states, tags document.Matrix, err error) {
	states = document.NewMatrix(len(ids), int(g.Manifest.GetEncoder().GetHiddenSize()))
	tags = document.NewMatrix(len(ids), document.TagCount(g.Manifest.GetTask()))
	err = run(ctx, g.encoder, []tensor{of(ids, 1, len(ids))}, matrix(states), matrix(tags))
	return states, tags, err
}

// Relate implements document.Graphs.
func (g *Graphs) Relate(ctx context.Context, states document.Matrix, batch *document.Batch) (document.Matrix, error) {
	n := len(batch.Heads)
	logits := document.NewMatrix(n, document.LogitWidth(g.Manifest.GetTask()))
	inputs := []tensor{matrix(states), matrix(batch.Mentions), of(batch.Heads, n), of(batch.Tails, n), matrix(batch.Ranges), matrix(batch.Features)}
	return logits, run(ctx, g.pairs, inputs, matrix(logits))
}
