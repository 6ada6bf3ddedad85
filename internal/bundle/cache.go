package bundle

import (
	"context"
	"fmt"
	"sync"
)

// Cache holds what a service has built from each bundle, such as a vocabulary
// or a session. It is safe for concurrent use.
type Cache[T any] struct {
	source Source
	load   func(context.Context, *Bundle) (T, error)

	mu      sync.Mutex
	entries map[string]*entry[T]
}

// An entry's value and err are set before done is closed.
type entry[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// NewCache returns a cache that builds its values with load from src's bundles.
func NewCache[T any](src Source, load func(context.Context, *Bundle) (T, error)) *Cache[T] {
	return &Cache[T]{source: src, load: load, entries: map[string]*entry[T]{}}
}

// Get returns the value for digest. Concurrent callers share one load, which
// goes on even if they cancel. A load that failed is tried again by the next call.
func (c *Cache[T]) Get(ctx context.Context, digest string) (T, error) {
	c.mu.Lock()
	e, ok := c.entries[digest]
	if !ok {
		e = &entry[T]{done: make(chan struct{})}
		c.entries[digest] = e
		go c.fill(context.WithoutCancel(ctx), digest, e)
	}
	c.mu.Unlock()

	select {
	case <-e.done:
		return e.value, e.err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}

func (c *Cache[T]) fill(ctx context.Context, digest string, e *entry[T]) {
	defer close(e.done)
	if e.value, e.err = c.build(ctx, digest); e.err == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[digest] == e {
		delete(c.entries, digest)
	}
}

func (c *Cache[T]) build(ctx context.Context, digest string) (value T, err error) {
	// This goroutine is out of reach of a server's own recovery.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("loading model %.12s: panic: %v", digest, cause)
		}
	}()
	b, err := c.source.Open(ctx, digest)
	if err != nil {
		return value, err
	}
	return c.load(ctx, b)
}

// Drain empties the cache and returns what it held, for the owner to close. It
// waits for the loads that are under way.
func (c *Cache[T]) Drain() []T {
	c.mu.Lock()
	entries := c.entries
	c.entries = map[string]*entry[T]{}
	c.mu.Unlock()

	var values []T
	for _, e := range entries {
		if <-e.done; e.err == nil {
			values = append(values, e.value)
		}
	}
	return values
}
