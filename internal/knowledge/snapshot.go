// Package knowledge reads CTD, MeSH, SIDER and MEDI into snapshots, keeps those,
// and describes candidate pairs by them. A snapshot never changes, and is named by its digest.
package knowledge

import (
	"cmp"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
)

// The kinds of evidence about a chemical and a disease. Snapshots and the names of features hold these words.
const (
	ctdMarker      = "ctd_marker"
	ctdTherapeutic = "ctd_therapeutic"
	ctdInferred    = "ctd_inferred"
	// ctdCurated is either of the first two, from a file that does not say which.
	ctdCurated      = "ctd_curated"
	siderEffect     = "sider_effect"
	siderIndication = "sider_indication"
	medi            = "medi"
	mediPrecise     = "medi_precise"
)

// countedEvidence is the kinds that have features beyond the pair itself.
var countedEvidence = []string{ctdMarker, ctdTherapeutic, siderEffect, siderIndication, medi}

// Snapshot is an open snapshot. It is safe for concurrent use.
type Snapshot struct {
	Digest string
	stored *medrelv1.StoredKnowledge
}

// Sources says what a snapshot was made of.
func (s *Snapshot) Sources() []*medrelv1.KnowledgeSource { return s.stored.GetSources() }

// pair is two concepts, ordered by the first.
type pair uint64

func pairOf(first, second mesh.ID) pair { return pair(first)<<32 | pair(second) }

func (p pair) first() mesh.ID  { return mesh.ID(p >> 32) }
func (p pair) second() mesh.ID { return mesh.ID(p) }

// citation is a pair and an article that states it, or 0.
type citation struct {
	pair    pair
	article uint32
}

// sortedPairs stores citations without repeats, and with their articles if they are cited.
func sortedPairs(all []citation, cited bool) *medrelv1.KnowledgePairs {
	slices.SortFunc(all, func(a, b citation) int { return cmp.Or(cmp.Compare(a.pair, b.pair), cmp.Compare(a.article, b.article)) })
	stored := &medrelv1.KnowledgePairs{}
	for _, c := range slices.Compact(all) {
		if stored.Pairs = append(stored.Pairs, uint64(c.pair)); cited {
			stored.Articles = append(stored.Articles, c.article)
		}
	}
	return stored
}

// between yields the citations of the pairs from one to another, both included.
func between(table *medrelv1.KnowledgePairs, from, to pair) func(yield func(citation) bool) {
	return func(yield func(citation) bool) {
		pairs, articles := table.GetPairs(), table.GetArticles()
		for i, _ := slices.BinarySearch(pairs, uint64(from)); i < len(pairs) && pair(pairs[i]) <= to; i++ {
			c := citation{pair: pair(pairs[i])}
			if articles != nil {
				c.article = articles[i]
			}
			if !yield(c) {
				return
			}
		}
	}
}

// beginningWith yields the citations of the pairs whose first concept is id.
func beginningWith(table *medrelv1.KnowledgePairs, id mesh.ID) func(yield func(citation) bool) {
	return between(table, pairOf(id, 0), pairOf(id, ^mesh.ID(0)))
}

// reached returns the concepts that lie any number of steps from id. MeSH has cycles.
func reached(steps *medrelv1.KnowledgePairs, id mesh.ID) map[mesh.ID]bool {
	found := map[mesh.ID]bool{}
	for open := []mesh.ID{id}; len(open) > 0; open = open[1:] {
		for c := range beginningWith(steps, open[0]) {
			if next := c.pair.second(); next != id && !found[next] {
				found[next], open = true, append(open, next)
			}
		}
	}
	return found
}
