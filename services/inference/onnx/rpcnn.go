package onnx

import (
	"context"

	ort "github.com/yalue/onnxruntime_go"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/rpcnn"
)

// The signatures of an RPCNN's two graphs.
var (
	RPCNNEncoder = Signature{Inputs: []string{"grams", "gram", "from_head", "from_tail", "piece", "blank"}, Outputs: []string{"instances"}}
	RPCNNStep    = Signature{Inputs: []string{"instances", "states", "features"}, Outputs: []string{"after", "logits"}}
)

// RPCNN is a loaded `rpcnn` model. It is an rpcnn.Graphs, and safe for concurrent use.
type RPCNN struct {
	sessions
	manifest      *medrelv1.Manifest
	encoder, step *ort.DynamicAdvancedSession
}

// OpenRPCNN loads an `rpcnn` bundle's graphs, which are fp32 whatever the options ask.
func OpenRPCNN(ctx context.Context, b *bundle.Bundle, o Options) (r *RPCNN, err error) {
	r = &RPCNN{manifest: b.Manifest}
	if r.encoder, err = r.open(ctx, b, o, EncoderFP32File, RPCNNEncoder); err != nil {
		return nil, err
	}
	if r.step, err = r.open(ctx, b, o, PairsFile, RPCNNStep); err != nil {
		return nil, err
	}
	return r, nil
}

// Encode implements rpcnn.Graphs.
func (r *RPCNN) Encode(ctx context.Context, b *rpcnn.Batch) (document.Matrix, error) {
	width, _ := rpcnn.Widths(r.manifest)
	n, instances := len(b.Gram), document.NewMatrix(b.Instances, width)
	inputs := []tensor{
		of(b.Grams, len(b.Grams)/rpcnn.GramWords, rpcnn.GramWords), of(b.Gram, n, 1), of(b.FromHead, n, 1), of(b.FromTail, n, 1), of(b.Piece, n, 1),
		matrix(document.NewMatrix(b.Instances*rpcnn.Pieces(r.manifest), 1)),
	}
	return instances, run(ctx, r.encoder, inputs, matrix(instances))
}

// Step implements rpcnn.Graphs.
func (r *RPCNN) Step(ctx context.Context, instances, states, features document.Matrix) (after, logits document.Matrix, err error) {
	after, logits = document.NewMatrix(states.Len(), states.Width), document.NewMatrix(states.Len(), len(r.manifest.GetTask().GetRelations()))
	return after, logits, run(ctx, r.step, []tensor{matrix(instances), matrix(states), matrix(features)}, matrix(after), matrix(logits))
}
