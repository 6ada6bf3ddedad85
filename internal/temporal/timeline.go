package temporal

import (
	"container/heap"
	"slices"
)

// Step is the nodes that happened at one time.
type Step struct {
	// Nodes rise.
	Nodes []int
	// After holds the indexes of the steps that an added link puts directly before
	// this one. They rise.
	After []int
}

// Timeline returns every node's class, in an order that respects each BEFORE and
// otherwise follows the classes' first nodes. Where the two disagree the earlier
// event moves up, as a history told late belongs ahead of the visit told first.
func Timeline(g *Graph) []Step {
	nodes := make([][]int, len(g.parent))
	count := 0
	for node := range nodes {
		c := g.find(int32(node))
		if nodes[c] = append(nodes[c], node); len(nodes[c]) == 1 {
			count++
		}
	}

	// Filled from the end: a class is ready once all those after it have a place.
	waiting, place := make([]int, len(nodes)), make([]int, len(nodes))
	var ready largestFirst
	for c := range nodes {
		if waiting[c] = len(g.classes[c].links[later]); waiting[c] == 0 && nodes[c] != nil {
			heap.Push(&ready, nodes[c][0])
		}
	}
	steps := make([]Step, count)
	for i := count - 1; i >= 0; i-- {
		c := g.find(int32(heap.Pop(&ready).(int)))
		steps[i].Nodes, place[c] = nodes[c], i
		for _, node := range g.classes[c].links[earlier] {
			before := g.find(node)
			steps[i].After = append(steps[i].After, int(before))
			if waiting[before]--; waiting[before] == 0 {
				heap.Push(&ready, nodes[before][0])
			}
		}
	}
	for i, step := range steps {
		for k, c := range step.After {
			step.After[k] = place[c]
		}
		slices.Sort(step.After)
		steps[i].After = slices.Compact(step.After)
	}
	return steps
}

type largestFirst []int

func (h largestFirst) Len() int           { return len(h) }
func (h largestFirst) Less(i, j int) bool { return h[i] > h[j] }
func (h largestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *largestFirst) Push(x any)        { *h = append(*h, x.(int)) }

func (h *largestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
