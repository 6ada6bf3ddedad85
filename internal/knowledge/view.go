package knowledge

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
)

// View is a snapshot as one model may see it. The zero View knows nothing.
type View struct {
	stored *medrelv1.StoredKnowledge
	keep   bool
	// leftOut is ascending.
	leftOut []uint32
}

// Without returns a view that lacks what is known only from some articles, or from
// none that can be named, unless keep is set. A nil snapshot knows nothing.
func (s *Snapshot) Without(articles []uint32, keep bool) View {
	if s == nil {
		return View{}
	}
	leftOut := slices.Clone(articles)
	slices.Sort(leftOut)
	return View{stored: s.stored, keep: keep, leftOut: leftOut}
}

// counts is whether a citation of a table is seen.
func (v View) counts(table *medrelv1.KnowledgePairs, c citation) bool {
	if v.keep || table.GetArticles() == nil {
		return true
	}
	_, leftOut := slices.BinarySearch(v.leftOut, c.article)
	return c.article != 0 && !leftOut
}

// has is whether a source of features was imported, and can be seen.
func (v View) has(source string) bool {
	if source == meshSource {
		return len(v.stored.GetParents().GetPairs()) > 0
	}
	return len(v.stored.GetEvidence()[source].GetPairs()) > 0 && (v.keep || source != ctdCurated)
}

// partners is the concepts that one is paired with, each with its number of citations.
type partners struct {
	citations map[mesh.ID]int
	total     int
}

func (v View) partnersIn(table *medrelv1.KnowledgePairs, id mesh.ID) partners {
	found := partners{citations: map[mesh.ID]int{}}
	for c := range beginningWith(table, id) {
		if v.counts(table, c) {
			found.citations[c.pair.second()]++
			found.total++
		}
	}
	return found
}

// citations counts those of one pair.
func (v View) citations(evidence string, chemical, disease mesh.ID) (n int) {
	table, p := v.stored.GetEvidence()[evidence], pairOf(chemical, disease)
	for c := range between(table, p, p) {
		if v.counts(table, c) {
			n++
		}
	}
	return n
}

// articleOf reads a PubMed id such as "123" or "PMID:123", and returns 0 for any other id.
func articleOf(id string) uint32 {
	article, err := strconv.ParseUint(strings.TrimLeft(strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(id)), "PMID"), ":-_ "), 10, 32)
	if err != nil {
		return 0
	}
	return uint32(article)
}

// Articles returns the ids of the documents that could be PubMed's, ascending.
func Articles(documents ...*medrelv1.Document) (articles []uint32) {
	for _, doc := range documents {
		if article := articleOf(doc.GetId()); article != 0 {
			articles = append(articles, article)
		}
	}
	slices.Sort(articles)
	return slices.Compact(articles)
}

// LeavingOut returns a copy of a choice, which may be nil, that leaves out the articles of some documents too.
func LeavingOut(choice *medrelv1.KnowledgeChoice, documents []*medrelv1.Document) *medrelv1.KnowledgeChoice {
	own := &medrelv1.KnowledgeChoice{LeftOutArticles: Articles(documents...)}
	proto.Merge(own, choice)
	slices.Sort(own.GetLeftOutArticles())
	own.LeftOutArticles = slices.Compact(own.GetLeftOutArticles())
	return own
}
