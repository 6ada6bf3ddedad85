package rpc

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/medrel/medrel/internal/fault"
)

// rates gives each caller a bucket that holds one second's calls. A nil *rates limits nothing.
type rates struct {
	perSecond float64

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

func newRates(perSecond float64) *rates {
	if perSecond <= 0 {
		return nil
	}
	return &rates{perSecond: perSecond, buckets: map[string]*rate.Limiter{}}
}

// take counts one call, or says when it could be made.
func (r *rates) take(name string) error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if now.Sub(r.swept) > time.Minute {
		// A full bucket is as good as none.
		maps.DeleteFunc(r.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
		r.swept = now
	}
	bucket := r.buckets[name]
	if bucket == nil {
		bucket = rate.NewLimiter(rate.Limit(r.perSecond), max(1, int(r.perSecond)))
		r.buckets[name] = bucket
	}
	if bucket.AllowN(now, 1) {
		return nil
	}
	wait := time.Duration((1 - bucket.TokensAt(now)) / r.perSecond * float64(time.Second))
	return fault.RateLimited.Retry(wait+time.Millisecond, fmt.Sprintf("a caller may make %g calls a second: slow down", r.perSecond))
}
