package compare

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/metrics"
)

const (
	// level is the share of samples that an interval leaves out, and the bar for p.
	level = 0.05
	// rounding is the gap below which two differences of F1 are the same one.
	rounding = 1e-12
)

// outcome is both systems' counts on the same documents.
type outcome struct{ a, b metrics.Hits }

func (o outcome) plus(other outcome) outcome { return outcome{o.a.Plus(other.a), o.b.Plus(other.b)} }

func (o outcome) difference() float64 { return o.b.F1() - o.a.F1() }

// resample takes its intervals from a paired bootstrap. The p-value comes from
// swapping the systems on random documents, because a bootstrap over a few
// documents is sure of any difference that they all share.
func resample(ctx context.Context, documents []outcome, samples int, seed uint64) (*medrelv1.CompareSystemsResponse, error) {
	var all outcome
	for _, doc := range documents {
		all = all.plus(doc)
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	a, b, differences := make([]float64, samples), make([]float64, samples), make([]float64, samples)
	asLarge := 0
	for i := range samples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var drawn, swapped outcome
		for _, doc := range documents {
			drawn = drawn.plus(documents[rng.IntN(len(documents))])
			if rng.IntN(2) == 0 {
				doc.a, doc.b = doc.b, doc.a
			}
			swapped = swapped.plus(doc)
		}
		a[i], b[i], differences[i] = drawn.a.F1(), drawn.b.F1(), drawn.difference()
		if math.Abs(swapped.difference()) >= math.Abs(all.difference())-rounding {
			asLarge++
		}
	}
	difference, p := estimate(all.difference(), differences), float64(asLarge+1)/float64(samples+1)
	return &medrelv1.CompareSystemsResponse{
		A:           estimate(all.a.F1(), a),
		B:           estimate(all.b.F1(), b),
		Difference:  difference,
		PValue:      p,
		Significant: p < level && (difference.GetLow() > 0 || difference.GetHigh() < 0),
		Documents:   int32(len(documents)),
	}, nil
}

// Interval returns one system's F1 over documents, and its interval as Systems takes it.
func Interval(ctx context.Context, documents []metrics.Hits) (*medrelv1.Estimate, error) {
	alone := make([]outcome, len(documents))
	for i, doc := range documents {
		alone[i].a = doc
	}
	reply, err := resample(ctx, alone, DefaultSamples, 0)
	return reply.GetA(), err
}

func estimate(value float64, samples []float64) *medrelv1.Estimate {
	slices.Sort(samples)
	tail := int(level / 2 * float64(len(samples)))
	return &medrelv1.Estimate{Value: value, Low: samples[tail], High: samples[len(samples)-1-tail]}
}
