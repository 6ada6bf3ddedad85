package onnx

import (
	"cmp"
	"context"

	ort "github.com/yalue/onnxruntime_go"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/document"
)

// The graphs of a bundle. Only the `document` family has a pair head of its own.
const (
	EncoderInt8File  = "encoder.int8.onnx"
	EncoderUint8File = "encoder.uint8.onnx"
	EncoderFP16File  = "encoder.fp16.onnx"
	EncoderFP32File  = "encoder.fp32.onnx"
	PairsFile        = "pairs.onnx"
)

// The signatures of the encoder and of the pair head.
var (
	Encoder = Signature{Inputs: []string{"ids"}, Outputs: []string{"states", "tags"}}
	Pairs   = Signature{Inputs: []string{"states", "mentions", "heads", "tails", "ranges", "features"}, Outputs: []string{"logits"}}
)

// Graphs is a loaded `document` model. It is a document.Graphs, and safe for concurrent use.
//
// In int8 and fp32 each window runs alone and unpadded, so no document's answer depends on another.
type Graphs struct {
	sessions
	Manifest       *medrelv1.Manifest
	encoder, pairs *ort.DynamicAdvancedSession
	// batches is nil unless the encoder is in fp16.
	batches *batcher[encoded]
}

// Open loads a `document` bundle's graphs.
func Open(ctx context.Context, b *bundle.Bundle, o Options) (g *Graphs, err error) {
	g = &Graphs{Manifest: b.Manifest}
	signature := Encoder
	if o.PrecisionOf(b.Manifest) == FP16 {
		signature, g.batches = BatchedEncoder, &batcher[encoded]{budget: batchPieces, run: g.encodeBatch}
	}
	if g.encoder, err = g.open(ctx, b, o, o.encoderOf(b.Manifest), signature); err != nil {
		return nil, err
	}
	if g.pairs, err = g.open(ctx, b, o, PairsFile, Pairs); err != nil {
		return nil, err
	}
	return g, nil
}

// Close frees the graphs. No call may be running, though a batch that all have left may be.
func (g *Graphs) Close() {
	if g.batches != nil {
		g.batches.wait()
	}
	g.sessions.Close()
}

// Parallelism implements document.Graphs.
func (g *Graphs) Parallelism() int {
	if g.batches != nil {
		return BatchWindows / 2
	}
	return g.sessions.Parallelism()
}

// Encode implements document.Graphs.
func (g *Graphs) Encode(ctx context.Context, ids []int32) (states, tags document.Matrix, err error) {
	if g.batches != nil {
		out, err := g.batches.submit(ctx, ids)
		return out.states, out.tags, cmp.Or(err, out.check())
	}
	out := g.newEncoded(len(ids))
	return out.states, out.tags, run(ctx, g.encoder, []tensor{of(ids, 1, len(ids))}, matrix(out.states), matrix(out.tags))
}

// encoded is the encoder's output, with a row for each piece.
type encoded struct{ states, tags document.Matrix }

func (g *Graphs) newEncoded(pieces int) encoded {
	return encoded{
		states: document.NewMatrix(pieces, int(g.Manifest.GetEncoder().GetHiddenSize())),
		tags:   document.NewMatrix(pieces, document.TagCount(g.Manifest.GetTask())),
	}
}

// Relate implements document.Graphs.
func (g *Graphs) Relate(ctx context.Context, states document.Matrix, batch *document.Batch) (document.Matrix, error) {
	n := len(batch.Heads)
	logits := document.NewMatrix(n, document.LogitWidth(g.Manifest.GetTask()))
	inputs := []tensor{matrix(states), matrix(batch.Mentions), of(batch.Heads, n), of(batch.Tails, n), matrix(batch.Ranges), matrix(batch.Features)}
	return logits, run(ctx, g.pairs, inputs, matrix(logits))
}
