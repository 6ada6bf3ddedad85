package temporal

import (
	"cmp"
	"slices"
)

// Outcome is what Add did with a link.
type Outcome uint8

// Only a link that is Added changes the graph.
const (
	Added Outcome = iota
	Implied
	Contradicts
)

// The two ways along a BEFORE link, as indexes.
const (
	later = iota
	earlier
)

// Graph holds links that do not contradict each other, and answers for their
// closure without storing it, so its memory grows in step with the links. Nodes
// that overlap form a class, and the classes are kept in an order that respects
// every BEFORE, which bounds each search. It is not for concurrent use, even to read.
type Graph struct {
	parent  []int32 // union-find; a class is known by its root
	classes []class
	order   order
	search  search
}

type class struct {
	// links holds, for each way, a node of each class that is linked directly.
	links [2][]int32
	// landmarks holds, for each way, which of 64 evenly spaced nodes lie that way or
	// in the class. They settle most questions about distant nodes without a search.
	landmarks [2]uint64
}

// NewGraph returns a graph of the nodes 0 to n-1, with no links.
func NewGraph(n int) *Graph {
	g := &Graph{parent: make([]int32, n), classes: make([]class, n), order: newOrder(n), search: newSearch(n)}
	for i := range n {
		g.parent[i] = int32(i)
	}
	for bit := range min(n, 64) {
		g.classes[(2*bit+1)*n/(2*min(n, 64))].landmarks = [2]uint64{1 << bit, 1 << bit}
	}
	return g
}

// Between returns what the links imply of a and b. A node overlaps itself.
func (g *Graph) Between(a, b int) Relation {
	x, y := g.find(int32(a)), g.find(int32(b))
	switch {
	case x == y:
		return Overlap
	case g.precedes(x, y):
		return Before
	case g.precedes(y, x):
		return After
	}
	return Unknown
}

// Add adds the link "a r b" unless the graph already says how a and b stand.
// Unknown states nothing, so it is always Implied.
func (g *Graph) Add(a, b int, r Relation) Outcome {
	switch known := g.Between(a, b); {
	case known == r || r == Unknown:
		return Implied
	case known != Unknown:
		return Contradicts
	}
	x, y := g.find(int32(a)), g.find(int32(b))
	switch r {
	case Before:
		g.link(x, y)
	case After:
		g.link(y, x)
	default:
		g.join(x, y)
	}
	return Added
}

func (g *Graph) find(node int32) int32 {
	for g.parent[node] != node {
		g.parent[node] = g.parent[g.parent[node]]
		node = g.parent[node]
	}
	return node
}

// link puts x before y, which must be unrelated.
func (g *Graph) link(x, y int32) {
	if g.order.at(y) < g.order.at(x) {
		g.exchange(y, x)
	}
	g.classes[x].links[later] = append(g.classes[x].links[later], y)
	g.classes[y].links[earlier] = append(g.classes[y].links[earlier], x)
	g.spread(x, later, g.classes[y].landmarks[later])
	g.spread(y, earlier, g.classes[x].landmarks[earlier])
}

// join makes one class of x and y, which must be unrelated.
func (g *Graph) join(x, y int32) {
	if g.order.at(y) < g.order.at(x) {
		x, y = y, x
	}
	g.exchange(x, y)
	kept, gone := &g.classes[x], &g.classes[y]
	for way := range 2 {
		g.spread(x, way, gone.landmarks[way])
		g.spread(y, way, kept.landmarks[way])
	}
	for way := range 2 {
		long, short := kept.links[way], gone.links[way]
		if len(long) < len(short) {
			long, short = short, long
		}
		kept.links[way], gone.links[way] = append(long, short...), nil
	}
	g.parent[y] = x
	g.order.remove(y)
}

// exchange takes unrelated classes, first ahead of last in the order, and leaves
// last directly ahead of first. It moves either what follows first or what precedes
// last, whichever is less, so a chain built in any order costs n log n.
func (g *Graph) exchange(first, last int32) {
	way, moved := g.smallerSide(first, last)
	slices.SortFunc(moved, func(a, b int32) int { return cmp.Compare(g.order.at(a), g.order.at(b)) })
	for _, c := range moved {
		g.order.remove(c)
	}
	behind := last
	if way == earlier {
		behind = g.order.prev[first]
	}
	for _, c := range moved {
		g.order.insert(c, behind)
		behind = c
	}
}

// spread records that landmarks lie one way from a class, and so from all on its other side.
func (g *Graph) spread(from int32, way int, landmarks uint64) {
	for stack := []int32{from}; len(stack) > 0; {
		c := &g.classes[g.find(stack[len(stack)-1])]
		stack = stack[:len(stack)-1]
		if landmarks&^c.landmarks[way] != 0 {
			c.landmarks[way] |= landmarks
			stack = append(stack, c.links[1-way]...)
		}
	}
}
