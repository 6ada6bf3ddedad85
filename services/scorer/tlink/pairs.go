package tlink

import (
	"math/bits"

	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
)

// comparePairs is the cc measure: it counts each pair of nodes that a closure
// relates, once. A closure can hold n² pairs, so they are never listed: each pass
// relates every node to 64 of them, in the bits of a word.
func comparePairs(nodes int, gold, predicted *temporal.Graph, counted labelSet) (h metrics.Hits) {
	right, given := newSweep(nodes, gold), newSweep(nodes, predicted)
	count := func(inGold, inPredicted uint64) {
		h.Gold += bits.OnesCount64(inGold)
		h.Predicted += bits.OnesCount64(inPredicted)
		h.RecallHits += bits.OnesCount64(inGold & inPredicted)
	}
	ordered, overlapping := counted.has(temporal.Before) || counted.has(temporal.After), counted.has(temporal.Overlap)
	for first := 0; first < nodes; first += 64 {
		right.pass(first)
		given.pass(first)
		for node := range nodes {
			g, p := right.stepOf[node], given.stepOf[node]
			if ordered {
				count(right.earlier[g], given.earlier[p])
			}
			if overlapping && node > first {
				below := uint64(1)<<(node-first) - 1
				count(right.within[g]&below, given.within[p]&below)
			}
		}
	}
	h.PrecisionHits = h.RecallHits
	return h
}

// sweep holds, for each step of a timeline, which nodes of the last pass are in it
// and which are earlier.
type sweep struct {
	steps           []temporal.Step
	stepOf          []int
	within, earlier []uint64
}

func newSweep(nodes int, g *temporal.Graph) *sweep {
	steps := temporal.Timeline(g)
	s := &sweep{steps: steps, stepOf: make([]int, nodes), within: make([]uint64, len(steps)), earlier: make([]uint64, len(steps))}
	for i, step := range steps {
		for _, node := range step.Nodes {
			s.stepOf[node] = i
		}
	}
	return s
}

func (s *sweep) pass(first int) {
	clear(s.within)
	for bit, step := range s.stepOf[first:min(first+64, len(s.stepOf))] {
		s.within[step] |= 1 << bit
	}
	for i, step := range s.steps {
		var earlier uint64
		for _, before := range step.After {
			earlier |= s.within[before] | s.earlier[before]
		}
		s.earlier[i] = earlier
	}
}
