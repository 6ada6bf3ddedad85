//go:build servers

package main

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

// phase is what callers met over a number of answers.
type phase struct {
	answered, refused []time.Duration
	// turns is, for each answered call, how many others were answered while it was
	// under way. That is its latency on a clock that slows down with the machine.
	turns   []int64
	seconds float64
}

func (p phase) perSecond(calls []time.Duration) float64 { return float64(len(calls)) / p.seconds }

// crowd sends one request over and over.
type crowd struct {
	*testing.T
	extract  func() error
	answered atomic.Int64
	refused  atomic.Int64

	mu      sync.Mutex
	current phase
}

func (c *crowd) call() {
	began, before := time.Now(), c.answered.Load()
	err := c.extract()
	took, turns := time.Since(began), c.answered.Load()-before
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		assert.Equal(c, fault.Busy, fault.ReasonOf(err), err)
		c.current.refused = append(c.current.refused, took)
		c.refused.Add(1)
		return
	}
	c.current.answered, c.current.turns = append(c.current.answered, took), append(c.current.turns, turns)
	c.answered.Add(1)
}

func (c cluster) mebibytes() (sum float64) {
	for _, s := range c.all() {
		sum += s.mebibytes()
	}
	return sum
}

// watch returns once so many more calls have been answered.
func (c *crowd) watch(answers int64) phase {
	take := func() (p phase) {
		c.mu.Lock()
		defer c.mu.Unlock()
		p, c.current = c.current, phase{}
		return p
	}
	take()
	began, goal := time.Now(), c.answered.Load()+answers
	require.Eventually(c, func() bool { return c.answered.Load() >= goal }, 2*patience, glance)
	p := take()
	p.seconds = time.Since(began).Seconds()
	return p
}

// Other programs share the cores, and come and go. So the phases are counted in answers,
// the load follows what is served, and no time is compared with that of another phase.
func TestOverloadIsRefusedAndSlowsNoOne(t *testing.T) {
	abstract, err := os.ReadFile("../../examples/abstract.txt")
	require.NoError(t, err)
	u := newUser(t, t.TempDir()).with("MEDREL_MODEL=cdr-lite")
	u.ok("", "setup", "cdr-lite")
	c, servers := &crowd{T: t}, startCluster(u)
	extraction := medrelv1.NewExtractionServiceClient(servers.gateway.dial(rpc.Credentials{}))
	request := &medrelv1.ExtractRequest{Model: "cdr-lite", Document: &medrelv1.Document{Text: strings.Repeat(string(abstract), 2)}}
	c.extract = func() error {
		_, err := extraction.Extract(t.Context(), request)
		return err
	}
	var (
		calls   sync.WaitGroup
		calling atomic.Bool
	)
	rest := func() {
		calling.Store(false)
		calls.Wait()
	}
	t.Cleanup(rest)

	// As many callers as inference has places keep it full, and none waits.
	places := int64(4 * runtime.GOMAXPROCS(0))
	calling.Store(true)
	for range places {
		calls.Go(func() {
			for calling.Load() {
				c.call()
			}
		})
	}
	c.watch(2 * places)
	usual := c.watch(10 * places)
	rest()
	require.Zero(t, c.refused.Load())

	// Refusals take some of the cores, so six calls for each answer are about five times the capacity.
	const callsPerAnswer = 6
	calling.Store(true)
	calls.Go(func() {
		pause := time.Duration(float64(time.Second) / usual.perSecond(usual.answered) / callsPerAnswer)
		arrivals := time.NewTicker(pause)
		defer arrivals.Stop()
		for since, seen := time.Now(), c.answered.Load(); calling.Load(); <-arrivals.C {
			calls.Go(c.call)
			if answers := c.answered.Load() - seen; answers >= 2*places {
				arrivals.Reset(time.Since(since) / time.Duration(callsPerAnswer*answers))
				since, seen = time.Now(), seen+answers
			}
		}
	})
	// The queue takes the first calls for a burst, and serves them all.
	require.Eventually(t, func() bool { return c.refused.Load() > 0 }, 2*patience, glance)
	c.watch(int64(defaultCapacity.queue) + 3*places)
	memoryBefore := servers.mebibytes()
	overload := c.watch(20 * places)
	memoryAfter := servers.mebibytes()
	rest()

	require.Greater(t, len(overload.refused), 3*len(overload.answered), "the load is an overload")
	t.Logf("At capacity, %.0f calls a second take %v. Offered %.0f a second, %.0f take %v and the rest are refused in %v, as memory goes from %.0f to %.0f MiB",
		usual.perSecond(usual.answered), median(usual.answered),
		overload.perSecond(overload.answered)+overload.perSecond(overload.refused), overload.perSecond(overload.answered),
		median(overload.answered), median(overload.refused), memoryBefore, memoryAfter)
	assert.Greater(t, median(overload.turns), places/2, "inference stays full")
	assert.Less(t, median(overload.turns), 3*places, "a full queue would add its length")
	assert.Less(t, median(overload.refused), median(overload.answered)/20, "a refusal waits for no turn, and takes little work")
	assert.Less(t, memoryAfter, 1.15*memoryBefore)
}
