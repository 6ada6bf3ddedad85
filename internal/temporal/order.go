package temporal

// order is a list of nodes that says in constant time which of two comes first:
// ranks rise along it. It is a ring through a head, whose index is the last.
type order struct {
	rank       []uint64
	prev, next []int32
}

func newOrder(n int) order {
	o := order{rank: make([]uint64, n+1), prev: make([]int32, n+1), next: make([]int32, n+1)}
	step := ^uint64(0) / uint64(n+1)
	for i := range n + 1 {
		o.rank[i] = uint64((i+1)%(n+1)) * step
		o.prev[i], o.next[i] = int32((i+n)%(n+1)), int32((i+1)%(n+1))
	}
	return o
}

func (o *order) head() int32 { return int32(len(o.rank) - 1) }

// at returns a number that is smaller for a node that comes earlier. Ranks may wrap
// round, so it is taken from the head's.
func (o *order) at(node int32) uint64 { return o.rank[node] - o.rank[o.head()] }

func (o *order) remove(node int32) {
	o.next[o.prev[node]], o.prev[o.next[node]] = o.next[node], o.prev[node]
}

// insert puts a removed node behind another, in amortised logarithmic time (Dietz
// and Sleator, 1987): it spreads out the shortest run of j nodes whose span exceeds j².
func (o *order) insert(node, behind int32) {
	span := func(to int32) uint64 {
		if to == behind {
			return ^uint64(0)
		}
		return o.rank[to] - o.rank[behind]
	}
	j, end := uint64(1), o.next[behind]
	for span(end) <= j*j {
		j, end = j+1, o.next[end]
	}
	step := span(end) / j
	for k, at := uint64(1), o.next[behind]; k < j; k, at = k+1, o.next[at] {
		o.rank[at] = o.rank[behind] + k*step
	}
	o.rank[node] = o.rank[behind] + step/2
	o.prev[node], o.next[node] = behind, o.next[behind]
	o.prev[o.next[behind]], o.next[behind] = node, node
}
