//go:build servers

package main

import (
	"cmp"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
)

var (
	soakTime    = flag.Duration("soak", 20*time.Second, "how long the soak test keeps up its load")
	soakReloads = flag.Int("soak-reloads", 20, "how often it has a model loaded again")
	soakModel   = flag.String("soak-model", "", "the folder of an exported model to reload (default: a tiny one)")
)

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func TestSoak(t *testing.T) {
	u := jobUser(t, servertest.Storage{Home: t.TempDir(), Database: servertest.Postgres(t), Blobs: servertest.S3(t)})
	other := *soakModel
	if other == "" {
		other, _ = otherTiny(t, "other")
	}
	u.ok("", "model", "import", "other", other)
	// With no room for two, each model's load frees the other.
	c := startCluster(u.with("MEDREL_MODEL_MEMORY=0"))
	extraction, l := medrelv1.NewExtractionServiceClient(c.gateway.dial(rpc.Credentials{})), startLoad(c.gateway, 100*glance)

	memory, goroutines := map[*server][]float64{}, map[*server][]float64{}
	turns := time.NewTicker(*soakTime / time.Duration(*soakReloads))
	defer turns.Stop()
	for range *soakReloads {
		for _, model := range []string{"other", "tiny"} {
			_, err := extraction.Extract(t.Context(), &medrelv1.ExtractRequest{Model: model, Document: &medrelv1.Document{Text: note}})
			require.NoError(t, err)
		}
		<-turns.C
		for _, s := range c.all() {
			memory[s], goroutines[s] = append(memory[s], s.mebibytes()), append(goroutines[s], s.metric("go_goroutines"))
		}
	}
	l.end()
	assert.GreaterOrEqual(t, c.replicas["inference"][0].metric("medrel_inference_model_loads_total"), float64(2**soakReloads))

	// The first quarter warms up.
	quarters := func(values []float64) (second, last float64) {
		n := len(values) / 4
		return median(values[n : 2*n]), median(values[3*n:])
	}
	for _, s := range c.all() {
		memoryBefore, memoryAfter := quarters(memory[s])
		before, after := quarters(goroutines[s])
		t.Logf("%-10s %4.0f to %4.0f MiB, %3.0f to %3.0f goroutines", s.args[0], memoryBefore, memoryAfter, before, after)
		assert.Less(t, memoryAfter, 1.1*memoryBefore+8, s.args[0])
		assert.Less(t, after, before+10, s.args[0])
	}
}
