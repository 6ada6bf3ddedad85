package onnx

import (
	"context"

	ort "github.com/yalue/onnxruntime_go"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/pairwise"
)

// Instances is the signature of a pairwise family's graph.
var Instances = Signature{Inputs: []string{"ids", "segments", "mask"}, Outputs: []string{"logits"}}

// Classifier is a loaded pairwise model. It is a pairwise.Graph, and safe for concurrent use.
type Classifier struct {
	sessions
	manifest *medrelv1.Manifest
	graph    *ort.DynamicAdvancedSession
	// padded says that the graph takes only a whole window, as in some stored bundles.
	padded bool
}

// OpenClassifier loads a pairwise bundle's graph.
func OpenClassifier(ctx context.Context, b *bundle.Bundle, o Options) (c *Classifier, err error) {
	c = &Classifier{manifest: b.Manifest}
	if c.graph, err = c.open(ctx, b, o, o.encoderOf(b.Manifest), Instances); err != nil {
		return nil, err
	}
	// ONNX Runtime tells a graph's shapes only by loading it again, so one piece asks.
	_, refused := c.Classify(context.WithoutCancel(ctx), pairwise.Input{IDs: []int32{0}, Segments: []int32{0}, Mask: []float32{1}})
	c.padded = refused != nil
	return c, nil
}

// Classify implements pairwise.Graph.
func (c *Classifier) Classify(ctx context.Context, in pairwise.Input) ([]float32, error) {
	if !c.padded {
		in = in.Unpadded()
	}
	n, logits := len(in.IDs), make([]float32, len(c.manifest.GetTask().GetRelations()))
	return logits, run(ctx, c.graph, []tensor{of(in.IDs, 1, n), of(in.Segments, 1, n), of(in.Mask, 1, n)}, of(logits, 1, len(logits)))
}
