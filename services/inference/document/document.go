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
	reading := &Reading{
		graphs: graphs, model: model, pieces: pieces,
		States: NewMatrix(len(ids), int(encoder.GetHiddenSize())),
		Tags:   NewMatrix(len(ids), TagCount(model.GetTask())),
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(graphs.Parallelism())
	for _, window := range Windows(len(ids), encoder) {
		group.Go(func() error {
			states, tags, err := graphs.Encode(ctx, window.IDs(ids, encoder))
			if err != nil {
				return err
			}
			from, to := window.Position(window.Own.Start), window.Position(window.Own.End)
			copy(reading.States.Rows(window.Own.Start, window.Own.End).Data, states.Rows(from, to).Data)
			copy(reading.Tags.Rows(window.Own.Start, window.Own.End).Data, tags.Rows(from, to).Data)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return reading, nil
}
