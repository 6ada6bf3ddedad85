// Package family runs a bundle with the code of its family of networks.
package family

import (
	"context"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/inference/pairwise"
	"github.com/medrel/medrel/services/inference/rpcnn"
)

// Reader runs a trained network, on whichever runtime.
type Reader interface {
	Read(ctx context.Context, pieces *medrelv1.Pieces) (Reading, error)
}

// Reading is a document that a model has read.
type Reading interface {
	Mentions() ([]*medrelv1.Mention, error)
	Relate(ctx context.Context, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error)
}

// Model is a bundle loaded on ONNX Runtime. It is safe for concurrent use.
type Model interface {
	Reader
	loaded
}

type loaded interface {
	// Bytes is the size of the graphs that it holds.
	Bytes() int64
	// Close frees the model. No call may be running.
	Close()
}

type model struct {
	Reader
	loaded
}

// Open loads a bundle.
func Open(ctx context.Context, b *bundle.Bundle, options onnx.Options) (Model, error) {
	switch name := b.Manifest.GetFamily(); {
	case name == document.Family:
		graphs, err := onnx.Open(ctx, b, options)
		if err != nil {
			return nil, err
		}
		return model{Document{graphs, b.Manifest}, graphs}, nil
	case slices.Contains(pairwise.Families, name):
		graph, err := onnx.OpenClassifier(ctx, b, options)
		if err != nil {
			return nil, err
		}
		return model{Pairwise{graph, b.Manifest}, graph}, nil
	case name == rpcnn.Family:
		graphs, err := onnx.OpenRPCNN(ctx, b, options)
		if err != nil {
			return nil, err
		}
		return model{RPCNN{graphs, b.Manifest}, graphs}, nil
	default:
		return nil, fault.BadBundle.Errorf("model %.12s is of the family %q, which this medrel cannot run: upgrade it", b.Digest, name)
	}
}

// Document is the Reader of the `document` family.
type Document struct {
	Graphs   document.Graphs
	Manifest *medrelv1.Manifest
}

// Read runs the encoder.
func (d Document) Read(ctx context.Context, pieces *medrelv1.Pieces) (Reading, error) {
	reading, err := document.Read(ctx, d.Graphs, d.Manifest, pieces)
	return DocumentReading{reading}, err
}

// DocumentReading is what a Document reads.
type DocumentReading struct{ *document.Reading }

// Mentions returns those that the encoder tagged.
func (r DocumentReading) Mentions() ([]*medrelv1.Mention, error) { return r.Reading.Mentions(), nil }

// Pairwise is the Reader of the families that run once for each pair.
type Pairwise struct {
	Graph    pairwise.Graph
	Manifest *medrelv1.Manifest
}

// Read only keeps the pieces, since there are no pairs yet.
func (p Pairwise) Read(_ context.Context, pieces *medrelv1.Pieces) (Reading, error) {
	return untagged{p.Manifest, pieces, func(ctx context.Context, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error) {
		return pairwise.Relate(ctx, p.Graph, p.Manifest, pieces, step)
	}}, document.CheckPieces(pieces)
}

// RPCNN is the Reader of the `rpcnn` family.
type RPCNN struct {
	Graphs   rpcnn.Graphs
	Manifest *medrelv1.Manifest
}

// Read only keeps the pieces, since there are no pairs yet.
func (r RPCNN) Read(_ context.Context, pieces *medrelv1.Pieces) (Reading, error) {
	return untagged{r.Manifest, pieces, func(ctx context.Context, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error) {
		return rpcnn.Relate(ctx, r.Graphs, r.Manifest, pieces, step)
	}}, document.CheckPieces(pieces)
}

// untagged is what a network that finds no mentions reads.
type untagged struct {
	manifest *medrelv1.Manifest
	pieces   *medrelv1.Pieces
	relate   func(context.Context, *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error)
}

// Mentions leaves them to the candidates service, if the model has names to find.
func (r untagged) Mentions() ([]*medrelv1.Mention, error) {
	if len(r.pieces.GetIds()) == 0 || bundle.HasNames(r.manifest) {
		return nil, nil
	}
	return nil, fault.InvalidRequest.Errorf("a %s model does not find mentions: give them with the document", r.manifest.GetFamily())
}

func (r untagged) Relate(ctx context.Context, step *medrelv1.RelateStep) ([]*medrelv1.CandidateScore, error) {
	return r.relate(ctx, step)
}
