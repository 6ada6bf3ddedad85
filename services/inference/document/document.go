// Package document is all that the `document` family does outside its two
// graphs: it cuts a text into windows, turns tags into mentions, lays out
// mention pairs and pools their scores. The trainer and the server both use it,
// so what is trained is what is served.
package document

import (
	"context"

	"golang.org/x/sync/errgroup"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Family is this family's name in recipes and manifests.
const Family = "document"

// Matrix holds rows of one width, one after another.
type Matrix struct {
	Width int
	Data  []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, width int) Matrix {
	return Matrix{Width: width, Data: make([]float32, rows*width)}
}

// Len is the number of rows.
func (m Matrix) Len() int { return len(m.Data) / m.Width }

// Row returns row i, sharing its memory.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Width : (i+1)*m.Width] }

// Rows returns the rows from start to end, sharing their memory.
func (m Matrix) Rows(start, end int) Matrix {
	return Matrix{Width: m.Width, Data: m.Data[start*m.Width : end*m.Width]}
}

// Graphs runs a trained network.
type Graphs interface {
	// Encode reads one window, [CLS] and [SEP] included, and returns each piece's
	// state and the log-probabilities of its tags.
	Encode(ctx context.Context, ids []int32) (states, tags Matrix, err error)
	// Relate returns one row of label logits for each mention pair of a batch.
	Relate(ctx context.Context, states Matrix, batch *Batch) (Matrix, error)
	// Parallelism is how many calls are worth making at once.
	Parallelism() int
}

// Reading is a document that the encoder has read.
type Reading struct {
	graphs Graphs
	model  *medrelv1.Manifest
	pieces *medrelv1.Pieces
	// States and Tags have a row for each piece.
	States, Tags Matrix
}

// Read runs the encoder over every piece, in overlapping windows if there are many.
func Read(ctx context.Context, graphs Graphs, model *medrelv1.Manifest, pieces *medrelv1.Pieces) (*Reading, error) {
	if err := CheckPieces(pieces); err != nil {
		return nil, err
	}
	ids, encoder := pieces.GetIds(), model.GetEncoder()
	own := func(ctx context.Context, window Window) (states, tags Matrix, err error) {
		if states, tags, err = graphs.Encode(ctx, window.IDs(ids, encoder)); err != nil {
			return states, tags, err
		}
		from, to := window.Position(window.Own.Start), window.Position(window.Own.End)
		return states.Rows(from, to), tags.Rows(from, to), nil
	}
	reading, windows := &Reading{graphs: graphs, model: model, pieces: pieces}, Windows(len(ids), encoder)
	if len(windows) == 1 { // Most texts are, and need no copy.
		var err error
		reading.States, reading.Tags, err = own(ctx, windows[0])
		return reading, err
	}
	reading.States, reading.Tags = NewMatrix(len(ids), int(encoder.GetHiddenSize())), NewMatrix(len(ids), TagCount(model.GetTask()))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(graphs.Parallelism())
	for _, window := range windows {
		group.Go(func() error {
			states, tags, err := own(ctx, window)
			copy(reading.States.Rows(window.Own.Start, window.Own.End).Data, states.Data)
			copy(reading.Tags.Rows(window.Own.Start, window.Own.End).Data, tags.Data)
			return err
		})
	}
	return reading, group.Wait()
}
