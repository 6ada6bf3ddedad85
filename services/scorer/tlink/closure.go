package tlink

import (
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
)

// withClosure is the tempeval, oc and cc measures.
func withClosure(gold, predicted *side, bySpan bool, metric medrelv1.TlinkMetric, counted labelSet) (h metrics.Hits, _ error) {
	goldNode, predictedNode := byID, byID
	if bySpan {
		goldNode, predictedNode = nodesBySpan(gold, predicted)
	}
	numbers := numbering{}
	goldEdges, predictedEdges := numbers.edges(gold.links, goldNode), numbers.edges(predicted.links, predictedNode)
	if len(numbers) > 2*limits.Mentions {
		return h, fault.LimitExceeded.Errorf("its links name %d mentions and the limit is %d: split it", len(numbers), 2*limits.Mentions)
	}
	right, given := newClosure(len(numbers), goldEdges), newClosure(len(numbers), predictedEdges)
	switch metric {
	case medrelv1.TlinkMetric_TLINK_METRIC_CC:
		return comparePairs(len(numbers), right.graph, given.graph, counted), nil
	case medrelv1.TlinkMetric_TLINK_METRIC_OC:
	default:
		goldEdges, predictedEdges = right.informative, given.informative
	}
	h.Predicted, h.PrecisionHits = right.confirm(predictedEdges, counted)
	h.Gold, h.RecallHits = given.confirm(goldEdges, counted)
	return h, nil
}

// node is what an end of a link stands for on both sides: a mention or, failing
// that, an id. The zero node drops the link.
type node struct {
	mention *mention
	id      string
}

func byID(id string) node { return node{id: id} }

// nodesBySpan takes a predicted mention for the first gold one that it falls on,
// and the gold mentions that fall on one predicted mention for the same node.
func nodesBySpan(gold, predicted *side) (goldNode, predictedNode func(id string) node) {
	goldNode = func(id string) node {
		switch m := gold.byID[id]; {
		case m == nil:
			return byID(id)
		case len(m.matches) > 0 && len(m.matches[0].matches) > 0:
			return node{mention: m.matches[0].matches[0]}
		default:
			return node{mention: m}
		}
	}
	predictedNode = func(id string) node {
		switch m := predicted.byID[id]; {
		case m == nil && (id == "Admission" || id == "Discharge"):
			return byID(id)
		case m == nil:
			return node{}
		case len(m.matches) > 0:
			return node{mention: m.matches[0]}
		case gold.namesake(m) != nil:
			return node{mention: gold.namesake(m)}
		default:
			return node{mention: m}
		}
	}
	return goldNode, predictedNode
}

// numbering gives nodes the numbers that a graph knows them by.
type numbering map[node]int

func (n numbering) of(x node) int {
	if _, known := n[x]; !known {
		n[x] = len(n)
	}
	return n[x]
}

type edge struct {
	from, to int
	relation temporal.Relation
}

// edges returns the links that have a label and two ends.
func (n numbering) edges(links []link, nodeOf func(id string) node) []edge {
	edges := make([]edge, 0, len(links))
	for _, l := range links {
		if from, to := nodeOf(l.from), nodeOf(l.to); from != (node{}) && to != (node{}) && l.relation != temporal.Unknown {
			edges = append(edges, edge{n.of(from), n.of(to), l.relation})
		}
	}
	return edges
}

// closure is one side's links, taken in file order.
type closure struct {
	graph  *temporal.Graph
	stated map[edge]bool
	// informative holds the links that no earlier ones repeat or imply, even
	// those that the graph refused.
	informative []edge
}

func newClosure(nodes int, edges []edge) *closure {
	c := &closure{graph: temporal.NewGraph(nodes), stated: make(map[edge]bool, len(edges))}
	for _, e := range edges {
		if !c.stated[e] && c.graph.Add(e.from, e.to, e.relation) != temporal.Implied {
			c.informative = append(c.informative, e)
		}
		c.stated[e] = true
	}
	return c
}

// confirm counts the other side's links, and those that this side states or implies.
func (c *closure) confirm(edges []edge, counted labelSet) (links, hits int) {
	for _, e := range edges {
		if !counted.has(e.relation) {
			continue
		}
		links++
		if c.stated[e] || c.stated[edge{e.to, e.from, e.relation.Inverse()}] || e.from != e.to && c.graph.Between(e.from, e.to) == e.relation {
			hits++
		}
	}
	return links, hits
}
