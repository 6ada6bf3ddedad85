package lexicon

import (
	"strings"

	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/mesh"
)

type key struct{ entityType, text string }

// index finds the most frequent ids under each key. Of a tie, it takes the least.
func index(counts map[entry]int) map[key]string {
	votes := map[key]map[string]int{}
	for e, count := range counts {
		for _, text := range knowledge.KeysOf(e.entityType, e.name) {
			k := key{e.entityType, text}
			if votes[k] == nil {
				votes[k] = map[string]int{}
			}
			votes[k][e.ids] += count
		}
	}
	best := make(map[key]string, len(votes))
	for k, tally := range votes {
		for ids, count := range tally {
			if lead := tally[best[k]]; count > lead || count == lead && ids < best[k] {
				best[k] = ids
			}
		}
	}
	return best
}

func typesInMeSH(counts map[entry]int) map[string]bool {
	lead := map[string]int{}
	for e := range counts {
		if first, _, _ := strings.Cut(e.ids, "|"); mesh.Parse(first) != 0 {
			lead[e.entityType]++
		} else {
			lead[e.entityType]--
		}
	}
	types := map[string]bool{}
	for entityType, by := range lead {
		if by > 0 {
			types[entityType] = true
		}
	}
	return types
}
