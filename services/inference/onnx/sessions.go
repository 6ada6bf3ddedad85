package onnx

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/semaphore"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/services/inference/document"
)

// Signature names a graph's inputs and outputs.
type Signature struct{ Inputs, Outputs []string }

// cores lets one run use each core, over all models, in the order that they ask.
var (
	coreCount = runtime.GOMAXPROCS(0)
	cores     = semaphore.NewWeighted(int64(coreCount))
)

var runSeconds = promauto.NewCounter(prometheus.CounterOpts{
	Name: "medrel_inference_run_seconds_total", Help: "Time spent inside ONNX Runtime, summed over its runs.",
})

// sessions are the loaded graphs of one model.
type sessions struct {
	all   []*ort.DynamicAdvancedSession
	bytes int64
}

// open loads one more graph. If it fails, it closes the others.
func (s *sessions) open(ctx context.Context, b *bundle.Bundle, o Options, file string, signature Signature) (_ *ort.DynamicAdvancedSession, err error) {
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	options, err := o.session()
	if err != nil {
		return nil, err
	}
	defer destroy(options)
	graph, err := b.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(graph, signature.Inputs, signature.Outputs, options)
	if err != nil {
		return nil, fault.BadBundle.Errorf("ONNX Runtime %s cannot load %s of model %.12s: %s", ort.GetVersion(), file, b.Digest, oneLine(err))
	}
	s.all, s.bytes = append(s.all, session), s.bytes+int64(len(graph))
	return session, nil
}

// Close frees the graphs. No call may be running.
func (s *sessions) Close() {
	for _, session := range s.all {
		destroy(session)
	}
	s.all = nil
}

// Bytes is the size of the graphs.
func (s *sessions) Bytes() int64 { return s.bytes }

// Parallelism is the number of cores.
func (*sessions) Parallelism() int { return coreCount }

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
	return withValues(append(inputs, outputs...), func(values []ort.Value) error {
		if err := session.Run(values[:len(inputs)], values[len(inputs):]); err != nil {
			return fmt.Errorf("ONNX Runtime: %w", err)
		}
		return nil
	})
}

// withValues makes one run of a graph, which is use.
func withValues(tensors []tensor, use func([]ort.Value) error) error {
	var values []ort.Value
	for _, t := range tensors {
		value, err := t()
		if err != nil {
			return err
		}
		defer destroy(value)
		values = append(values, value)
	}
	began := time.Now()
	defer func() { runSeconds.Add(time.Since(began).Seconds()) }()
	return use(values)
}

// destroy frees a value of the C library, which fails only if it is freed already.
func destroy(value interface{ Destroy() error }) { _ = value.Destroy() }
