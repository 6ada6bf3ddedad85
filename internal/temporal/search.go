package temporal

// search is the state of a walk from two classes towards each other, kept so that
// a question allocates nothing.
type search struct {
	seen  []uint64 // round + way, for each class that this round has met
	round uint64
	met   [2][]int32 // for each way, the classes met, in that order
	done  [2]int     // how many of those have had their links followed
	work  [2]int     // how many links those had
}

func newSearch(n int) search { return search{seen: make([]uint64, n)} }

func (s *search) start(first, last int32) {
	s.round += 2
	s.met = [2][]int32{s.met[later][:0], s.met[earlier][:0]}
	s.done, s.work = [2]int{}, [2]int{}
	s.meet(first, later)
	s.meet(last, earlier)
}

func (s *search) meet(c int32, way int) {
	if s.seen[c] != s.round+uint64(way) {
		s.seen[c] = s.round + uint64(way)
		s.met[way] = append(s.met[way], c)
	}
}

// advance returns the next links to follow, on the side where that keeps the work
// least. When a side has none left, it returns that way and false.
func (g *Graph) advance() (way int, links []int32, ok bool) {
	s := &g.search
	var next [2][]int32
	for way := range 2 {
		if s.done[way] == len(s.met[way]) {
			return way, nil, false
		}
		next[way] = g.classes[s.met[way][s.done[way]]].links[way]
	}
	if s.work[earlier]+len(next[earlier]) < s.work[later]+len(next[later]) {
		way = earlier
	}
	s.done[way]++
	s.work[way] += len(next[way])
	return way, next[way], true
}

// glance says what the order and the landmarks alone tell of whether x precedes y,
// which is another class.
func (g *Graph) glance(x, y int32) (precedes, sure bool) {
	a, b := g.classes[x].landmarks, g.classes[y].landmarks
	if a[later]&b[earlier] != 0 {
		return true, true
	}
	return false, b[later]&^a[later] != 0 || a[earlier]&^b[earlier] != 0 || g.order.at(x) > g.order.at(y)
}

// precedes reports whether a chain of BEFORE leads from class x to another class y.
func (g *Graph) precedes(x, y int32) bool {
	if precedes, sure := g.glance(x, y); sure {
		return precedes
	}
	s := &g.search
	s.start(x, y)
	for way, links, ok := g.advance(); ok; way, links, ok = g.advance() {
		for _, node := range links {
			ends := [2]int32{x, y}
			ends[way] = g.find(node)
			if s.seen[ends[way]] == s.round+uint64(1-way) {
				return true
			}
			if precedes, sure := g.glance(ends[0], ends[1]); precedes {
				return true
			} else if !sure {
				s.meet(ends[way], way)
			}
		}
	}
	return false
}

// smallerSide takes unrelated classes, first ahead of last in the order. Of the
// classes from one to the other it returns first and all later than it, or last and
// all earlier. The slice holds until the next search.
func (g *Graph) smallerSide(first, last int32) (way int, side []int32) {
	g.search.start(first, last)
	for {
		way, links, ok := g.advance()
		if !ok {
			return way, g.search.met[way]
		}
		for _, node := range links {
			if c := g.find(node); g.order.at(first) < g.order.at(c) && g.order.at(c) < g.order.at(last) {
				g.search.meet(c, way)
			}
		}
	}
}
