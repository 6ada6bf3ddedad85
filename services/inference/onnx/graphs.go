package onnx

import (
	"context"
	"fmt"
	"runtime"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/semaphore"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/services/inference/document"
)

// The graphs of a bundle.
const (
	EncoderInt8File = "encoder.int8.onnx"
	EncoderFP32File = "encoder.fp32.onnx"
	PairsFile       = "pairs.onnx"
)

// Signature names a graph's inputs and outputs.
type Signature struct{ Inputs, Outputs []string }

// The signatures of the encoder and of the pair head.
var (
	Encoder = Signature{Inputs: []string{"ids"}, Outputs: []string{"states", "tags"}}
	Pairs   = Signature{Inputs: []string{"states", "mentions", "heads", "tails", "ranges", "features"}, Outputs: []string{"logits"}}
)

// cores lets one run use each core, over all models, in the order that they ask.
var (
	coreCount = runtime.GOMAXPROCS(0)
	cores     = semaphore.NewWeighted(int64(coreCount))
)

// Graphs is a loaded model. It is a document.Graphs, and safe for concurrent use.
//
// Each window runs alone and unpadded: int8 scales are taken over a whole input,
// so in a batch one document's answer would depend on the others.
type Graphs struct {
	Manifest       *medrelv1.Manifest
	encoder, pairs *ort.DynamicAdvancedSession
	bytes          int64
}

// Open loads a bundle's graphs.
func Open(ctx context.Context, b *bundle.Bundle, o Options) (*Graphs, error) {
	if family := b.Manifest.GetFamily(); family != document.Family {
		return nil, fault.BadBundle.Errorf("model %.12s is of the family %q, which this medrel cannot run: upgrade it", b.Digest, family)
	}
	options, err := o.session()
	if err != nil {
		return nil, err
	}
	defer destroy(options)
	g := &Graphs{Manifest: b.Manifest}
	open := func(file string, signature Signature) (*ort.DynamicAdvancedSession, error) {
		graph, err := b.Read(ctx, file)
		if err != nil {
			return nil, err
		}
		g.bytes += int64(len(graph))
		session, err := ort.NewDynamicAdvancedSessionWithONNXData(graph, signature.Inputs, signature.Outputs, options)
		if err != nil {
			return nil, fault.BadBundle.Errorf("ONNX Runtime %s cannot load %s of model %.12s: %s", ort.GetVersion(), file, b.Digest, oneLine(err))
		}
		return session, nil
	}
	if g.encoder, err = open(o.encoderFile(), Encoder); err != nil {
		return nil, err
	}
	if g.pairs, err = open(PairsFile, Pairs); err != nil {
		destroy(g.encoder)
		return nil, err
	}
	return g, nil
}

// Close frees the sessions. No call may be running.
func (g *Graphs) Close() {
	destroy(g.encoder)
	destroy(g.pairs)
}

// Bytes is the size of the graphs.
func (g *Graphs) Bytes() int64 { return g.bytes }

// Parallelism is the number of cores.
func (g *Graphs) Parallelism() int { return coreCount }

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
	logits := document.NewMatrix(n, len(g.Manifest.GetTask().GetRelations()))
	inputs := []tensor{matrix(states), matrix(batch.Mentions), of(batch.Heads, n), of(batch.Tails, n), matrix(batch.Ranges), matrix(batch.Features)}
	return logits, run(ctx, g.pairs, inputs, matrix(logits))
}

// tensor wraps Go memory for ONNX Runtime, without a copy.
type tensor func() (ort.Value, error)

func of[T int32 | float32](data []T, dimensions ...int) tensor {
	return func() (ort.Value, error) {
		shape := make(ort.Shape, len(dimensions))
		for i, n := range dimensions {
			shape[i] = int64(n)
		}
		return ort.NewTensor(shape, data)
	}
}

func matrix(m document.Matrix) tensor { return of(m.Data, m.Len(), m.Width) }

func run(ctx context.Context, session *ort.DynamicAdvancedSession, inputs []tensor, outputs ...tensor) error {
	if err := cores.Acquire(ctx, 1); err != nil {
		return err
	}
	defer cores.Release(1)
	var values []ort.Value
	defer func() {
		for _, value := range values {
			destroy(value)
		}
	}()
	for _, t := range append(inputs, outputs...) {
		value, err := t()
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	if err := session.Run(values[:len(inputs)], values[len(inputs):]); err != nil {
		return fmt.Errorf("ONNX Runtime: %w", err)
	}
	return nil
}

// destroy frees a value of the C library, which fails only if it is freed already.
func destroy(value interface{ Destroy() error }) { _ = value.Destroy() }
