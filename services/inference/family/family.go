// Package family runs a bundle with the code of its family of networks.
package family

import (
	"context"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/onnx"
)

// Model is a loaded bundle. It is safe for concurrent use.
type Model interface {
	Read(ctx context.Context, pieces *medrelv1.Pieces) (Reading, error)
	// Bytes is the size of the graphs that it holds.
	Bytes() int64
	// Close frees the model. No call may be running.
	Close()
}

// Reading is a document that a model has read.
type Reading interface {
	Mentions() ([]*medrelv1.Mention, error)
	Relate(ctx context.Context, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error)
}

// Open loads a bundle.
func Open(ctx context.Context, b *bundle.Bundle, options onnx.Options) (Model, error) {
	graphs, err := onnx.Open(ctx, b, options)
	if err != nil {
		return nil, err
	}
	return documentModel{graphs}, nil
}

type documentModel struct{ *onnx.Graphs }

func (m documentModel) Read(ctx context.Context, pieces *medrelv1.Pieces) (Reading, error) {
	reading, err := document.Read(ctx, m.Graphs, m.Manifest, pieces)
	return documentReading{reading}, err
}

type documentReading struct{ *document.Reading }

func (r documentReading) Mentions() ([]*medrelv1.Mention, error) { return r.Reading.Mentions(), nil }
