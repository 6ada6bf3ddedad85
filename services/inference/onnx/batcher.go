package onnx

import (
	"context"
	"slices"
	"sync"
)

// batcher runs windows in batches, one batch at a time. There is no timer: a window that
// finds it idle runs at once, and those that come meanwhile make up the next batches.
type batcher[Result any] struct {
	// budget is the most pieces in a batch, padding included. A longer window runs alone.
	budget int
	// run returns a result for each window.
	run func(windows [][]int32) ([]Result, error)

	worker  sync.WaitGroup
	mu      sync.Mutex
	waiting []*ticket[Result]
	working bool
}

// ticket is a window that waits. result and err are set before done is closed.
type ticket[Result any] struct {
	ctx    context.Context
	ids    []int32
	done   chan struct{}
	result Result
	err    error
}

// submit returns a window's result. If ctx ends first it returns at once, and the
// window is dropped unless it is running already.
func (b *batcher[Result]) submit(ctx context.Context, ids []int32) (result Result, err error) {
	t := &ticket[Result]{ctx: ctx, ids: ids, done: make(chan struct{})}
	b.mu.Lock()
	b.waiting = append(b.waiting, t)
	if !b.working {
		b.working = true
		b.worker.Go(b.work)
	}
	b.mu.Unlock()
	select {
	case <-t.done:
		return t.result, t.err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

// wait returns once no batch is running. No call of submit may be.
func (b *batcher[Result]) wait() { b.worker.Wait() }

func (b *batcher[Result]) work() {
	for batch := b.next(); len(batch) > 0; batch = b.next() {
		windows := make([][]int32, len(batch))
		for i, t := range batch {
			windows[i] = t.ids
		}
		results, err := b.run(windows)
		for i, t := range batch {
			if t.err = err; err == nil {
				t.result = results[i]
			}
			close(t.done)
		}
	}
}

// next takes the oldest windows that fit the budget, of those still wanted. If there are none, work is over.
func (b *batcher[Result]) next() []*ticket[Result] {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(t *ticket[Result]) bool { return t.ctx.Err() != nil })
	n, longest := 0, 0
	for ; n < len(b.waiting); n++ {
		if longest = max(longest, len(b.waiting[n].ids)); n > 0 && (n+1)*longest > b.budget {
			break
		}
	}
	batch := slices.Clone(b.waiting[:n])
	b.waiting, b.working = slices.Delete(b.waiting, 0, n), n > 0
	return batch
}
