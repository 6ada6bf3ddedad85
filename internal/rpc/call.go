package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/status"

	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
)

var (
	requests = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "medrel_requests_total", Help: "Calls and streamed documents that have ended.",
	}, []string{"api", "method", "code", "reason"})
	requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "medrel_request_duration_seconds", Help: "How long calls and streamed documents took.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 17),
	}, []string{"api", "method"})
	callsUnderWay = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "medrel_requests_in_flight", Help: "Calls under way.",
	}, []string{"api", "method"})
)

var errInternal = fault.Internal.Errorf("medrel failed on its own side; its log has the cause")

// call is one call, or one document of a stream, for as long as it lasts.
type call struct {
	server       *Server
	method, peer string
	caller       caller.Caller

	mu    sync.Mutex
	notes map[string]string
}

type callKey struct{}

// Note adds a fact to the audit record and the span of a context's call, if it has
// one. The value must not be a caller's free text.
func Note(ctx context.Context, key, value string) {
	if c, ok := ctx.Value(callKey{}).(*call); ok {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.notes[key] = value
	}
}

// Document does the work for one document of a stream as if it were a call: it has
// an audit record, a span and metrics of its own, counts against the caller's rate,
// and fails with an error that the caller may see. Where a call would be told to
// come back later, it waits, which slows the stream down. ctx must be a handler's.
func Document(ctx context.Context, work func(context.Context) error) error {
	stream, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		return errors.New("rpc.Document was called outside a handler")
	}
	const suffix = ":document" // A file in a stream has documents of its own.
	c := &call{server: stream.server, method: strings.TrimSuffix(stream.method, suffix) + suffix, peer: stream.peer, caller: stream.caller}
	return c.run(ctx, func(ctx context.Context) error {
		if err := Patiently(ctx, func() error { return c.server.rates.take(c.caller.Name) }); err != nil {
			return err
		}
		return Patiently(ctx, func() error { return work(ctx) })
	})
}

// Later is Document for work that outlives the call that asked for it, on behalf of
// the context's caller. It does not count against the caller's rate.
func (s *Server) Later(ctx context.Context, method string, work func(context.Context) error) error {
	c := &call{server: s, method: method, caller: caller.From(ctx)}
	return c.run(ctx, func(ctx context.Context) error {
		return Patiently(ctx, func() error { return work(ctx) })
	})
}

// Refused records a request that a front end turned away before it became a call.
func (s *Server) Refused(ctx context.Context, frontEnd, peer string, cause error) {
	c := &call{server: s, method: frontEnd, peer: peer, caller: caller.From(ctx)}
	_ = c.run(ctx, func(context.Context) error { return cause })
}

// run does the work, records its outcome, and returns what the caller may see of it.
func (c *call) run(ctx context.Context, work func(context.Context) error) (err error) {
	began := time.Now()
	c.notes = map[string]string{}
	ctx, span := otel.Tracer("medrel").Start(context.WithValue(ctx, callKey{}, c), c.method, trace.WithSpanKind(trace.SpanKindServer))
	defer func() {
		if cause := recover(); cause != nil {
			// The value could hold a document's text. Its type and the stack cannot.
			err = fmt.Errorf("panic of type %T\n%s", cause, debug.Stack())
		}
		err = c.forCaller(ctx, err)
		c.record(ctx, span, time.Since(began), err)
	}()
	return work(ctx)
}

// forCaller sends a cause that was not written for this caller to the log alone.
func (c *call) forCaller(ctx context.Context, err error) error {
	public := errInternal
	_, isStatus := status.FromError(err)
	switch reason, outage := fault.ReasonOf(err), fault.Outage(err); {
	case (reason == fault.BadBundle || reason == fault.RuntimeMissing) && c.server.api == publicAPI && !c.caller.Has(caller.Admin):
		public = reason.Errorf("this server cannot run the model: tell its operator, whose log has the cause")
	case isStatus:
		return err
	case ctx.Err() == nil && outage != nil:
		public = outage
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	}
	c.server.options.Log.ErrorContext(ctx, "a call failed", "method", c.method, "cause", err)
	return public
}

// record keeps an error's code and reason, but not its message, which may repeat
// what the caller sent.
func (c *call) record(ctx context.Context, span trace.Span, took time.Duration, err error) {
	defer span.End()
	outcome, reason := code.Code(status.Code(err)).String(), string(fault.ReasonOf(err))
	requests.WithLabelValues(c.server.api, c.method, outcome, reason).Inc()
	requestSeconds.WithLabelValues(c.server.api, c.method).Observe(took.Seconds())
	span.SetAttributes(attribute.String("rpc.system.name", "grpc"), attribute.String("rpc.method", c.method), attribute.String("rpc.response.status_code", outcome))
	if err != nil {
		span.SetStatus(otelcodes.Error, reason)
	}
	facts := []slog.Attr{
		slog.String("caller", c.caller.Name), slog.String("peer", c.peer), slog.String("method", c.method),
		slog.String("code", outcome), slog.String("reason", reason), slog.Float64("seconds", took.Seconds()),
	}
	c.mu.Lock()
	for _, key := range slices.Sorted(maps.Keys(c.notes)) {
		facts = append(facts, slog.String(key, c.notes[key]))
		span.SetAttributes(attribute.String("medrel."+key, c.notes[key]))
	}
	c.mu.Unlock()
	if c.server.audit != nil {
		c.server.audit.LogAttrs(ctx, slog.LevelInfo, "audit", facts...)
	}
}
