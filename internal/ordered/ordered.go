// Package ordered works on several items of a stream at once, and keeps their order.
package ordered

import (
	"context"
	"iter"
)

type outcome[T any] struct {
	value T
	err   error
}

// Map yields work's result for each item, in order and as soon as it is ready. An
// error among the items is passed on in its place. No more than ahead items are
// taken before their results are, so a slow reader slows the source.
//
// When ctx ends, Map yields its error and stops, even if the source is blocked.
// The source must therefore be safe to leave running.
func Map[In, Out any](ctx context.Context, items iter.Seq2[In, error], ahead int, work func(context.Context, In) (Out, error)) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		queue := make(chan chan outcome[Out], max(0, ahead-1))
		go func() {
			defer close(queue)
			for item, err := range items {
				result := make(chan outcome[Out], 1)
				select {
				case queue <- result:
				case <-ctx.Done():
					return
				}
				if err != nil {
					result <- outcome[Out]{err: err}
					continue
				}
				go func() {
					value, err := work(ctx, item)
					result <- outcome[Out]{value, err}
				}()
			}
		}()
		for {
			var next outcome[Out]
			select {
			case result, more := <-queue:
				if more {
					next = <-result
				} else if ctx.Err() == nil {
					return
				}
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				yield(next.value, ctx.Err())
				return
			}
			if !yield(next.value, next.err) {
				return
			}
		}
	}
}
