package temporal_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/temporal"
)

// closure holds the relation of every pair, and is closed by composing pairs.
type closure [][]temporal.Relation

func newClosure(n int) closure {
	c := make(closure, n)
	for i := range c {
		c[i] = make([]temporal.Relation, n)
		c[i][i] = temporal.Overlap
	}
	return c
}

func (c closure) add(a, b int, r temporal.Relation) temporal.Outcome {
	if c[a][b] == r {
		return temporal.Implied
	} else if c[a][b] != temporal.Unknown {
		return temporal.Contradicts
	}
	c[a][b], c[b][a] = r, r.Inverse()
	for _, k := range []int{a, b} {
		for i := range c {
			for j := range c {
				if first, second := c[i][k], c[k][j]; first == temporal.Overlap && second != temporal.Unknown {
					c[i][j] = second
				} else if first != temporal.Unknown && (second == first || second == temporal.Overlap) {
					c[i][j] = first
				}
			}
		}
	}
	return temporal.Added
}

func randomGraph(t *testing.T, seed uint64, n int) (*temporal.Graph, closure) {
	rng := rand.New(rand.NewPCG(seed, 0))
	g, want := temporal.NewGraph(n), newClosure(n)
	reach, overlaps := 1+rng.IntN(n), rng.Float64()/2
	for range rng.IntN(3 * n) {
		a, r := rng.IntN(n), temporal.Before+temporal.Relation(rng.IntN(2))
		b := (a + rng.IntN(reach+1)) % n
		if rng.Float64() < overlaps {
			r = temporal.Overlap
		}
		require.Equal(t, want.add(a, b, r), g.Add(a, b, r), "seed %d: %d %s %d", seed, a, r, b)
	}
	return g, want
}

// size is small for most seeds, and for the rest well above the number of landmarks.
func size(seed uint64) int {
	if seed%30 == 0 {
		return 150
	}
	return int(seed % 30)
}

func TestGraphAgreesWithABruteForceClosure(t *testing.T) {
	for seed := range uint64(150) {
		g, want := randomGraph(t, seed, size(seed))
		got := newClosure(len(want))
		for a := range got {
			for b := range got {
				got[a][b] = g.Between(a, b)
			}
		}
		require.True(t, slices.EqualFunc(want, got, slices.Equal), "seed %d", seed)
	}
}

func TestTimelineHoldsTheWholeClosureInOrder(t *testing.T) {
	for seed := range uint64(60) {
		g, want := randomGraph(t, seed, size(seed))
		steps, got, nodes := temporal.Timeline(g), newClosure(len(want)), 0
		for i, step := range steps {
			nodes += len(step.Nodes)
			for _, node := range step.Nodes {
				got.add(step.Nodes[0], node, temporal.Overlap)
			}
			for _, before := range step.After {
				require.Less(t, before, i, "seed %d", seed)
				got.add(steps[before].Nodes[0], step.Nodes[0], temporal.Before)
			}
		}
		require.Len(t, want, nodes)
		require.True(t, slices.EqualFunc(want, got, slices.Equal), "seed %d", seed)
	}
}

func TestTimelineOtherwiseFollowsTheText(t *testing.T) {
	g := temporal.NewGraph(5)
	g.Add(4, 0, temporal.Before)
	g.Add(3, 1, temporal.Overlap)
	assert.Equal(t, []temporal.Step{
		{Nodes: []int{4}}, {Nodes: []int{0}, After: []int{0}}, {Nodes: []int{1, 3}}, {Nodes: []int{2}},
	}, temporal.Timeline(g))
	assert.Empty(t, temporal.Timeline(temporal.NewGraph(0)))
}

func TestLongChainsAreOrderedWhateverTheOrderOfTheirLinks(t *testing.T) {
	const n = 50_000
	shuffled := rand.New(rand.NewPCG(1, 0)).Perm(n - 1)
	rising, falling := slices.Sorted(slices.Values(shuffled)), slices.Sorted(slices.Values(shuffled))
	slices.Reverse(falling)
	for _, links := range [][]int{shuffled, rising, falling} {
		for _, r := range []temporal.Relation{temporal.Before, temporal.After, temporal.Overlap} {
			g := temporal.NewGraph(n)
			for _, i := range links {
				g.Add(i, i+1, r)
			}
			for _, i := range shuffled[:500] {
				require.Equal(t, r, g.Between(i, min(n-1, i+1+i%900)))
			}
			assert.Equal(t, r, g.Between(0, n-1))
		}
	}
}
