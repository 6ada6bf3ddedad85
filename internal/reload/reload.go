// Package reload follows settings in files that are replaced while a server runs,
// as Kubernetes replaces a mounted Secret.
package reload

import (
	"log/slog"
	"sync"
	"time"
)

// Interval is the longest that a change goes unseen.
const Interval = time.Second

// Follow calls read now, and returns a function that gives its latest value. If a
// later read fails, as when a key is replaced before its certificate, the failure
// is logged once and the last good value stays.
func Follow[T any](log *slog.Logger, read func() (T, error)) (func() T, error) {
	value, err := read()
	if err != nil {
		return nil, err
	}
	var (
		mu      sync.Mutex
		readAt  = time.Now()
		failing bool
	)
	return func() T {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) < Interval {
			return value
		}
		fresh, err := read()
		if err == nil {
			value = fresh
		} else if !failing {
			log.Error("a changed file cannot be used, so its last good content stays in force", "cause", err)
		}
		readAt, failing = time.Now(), err != nil
		return value
	}, nil
}
