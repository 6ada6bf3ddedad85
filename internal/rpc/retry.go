package rpc

import (
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/medrel/medrel/internal/fault"
)

// failoverPauses are few, since the document at hand may be what kills the replicas.
var failoverPauses = []time.Duration{20 * time.Millisecond, 200 * time.Millisecond, time.Second}

// longestBackoff is the most that Patiently adds to a server's hint.
const longestBackoff = 2 * time.Second

type failoverKey struct{}

// Failover does work again, a few times, while it fails for want of a replica. work
// must be safe to repeat. A Failover within another tries only once.
func Failover(ctx context.Context, work func(context.Context) error) error {
	if ctx.Value(failoverKey{}) != nil {
		return work(ctx)
	}
	ctx = context.WithValue(ctx, failoverKey{}, true)
	for _, pause := range failoverPauses {
		if err := work(ctx); status.Code(err) != codes.Unavailable {
			return err
		}
		if err := Pause(ctx, pause); err != nil {
			return err
		}
	}
	return work(ctx)
}

// Patiently does work again for as long as it is refused with RESOURCE_EXHAUSTED and
// a retry hint, which says that nothing was done.
func Patiently(ctx context.Context, work func() error) error {
	for backoff := 10 * time.Millisecond; ; backoff = min(2*backoff, longestBackoff) {
		err := work()
		hint := fault.RetryAfter(err)
		if status.Code(err) != codes.ResourceExhausted || hint <= 0 {
			return err
		}
		if err := Pause(ctx, hint+rand.N(backoff)); err != nil {
			return err
		}
	}
}

// Pause waits for a time, or returns the error of a context that ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
