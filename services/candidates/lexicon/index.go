package lexicon

import (
	"slices"
	"strings"
	"unicode"

	"github.com/medrel/medrel/services/candidates/names"
)

// match is how closely a name must agree with a learned one.
type match int

const (
	asWritten  match = iota
	normalised       // see names.Key
	unspaced         // "hyper-tension"
	reordered        // "failure of the liver"
)

// maxAcronym is the length in bytes up to which letter case tells names apart:
// "Mg" and "MG", "Ca" and "CA".
const maxAcronym = 3

type key struct {
	entityType string
	match      match
	text       string
}

// keysOf returns the keys of a name, the strictest first.
func keysOf(entityType, name string) []key {
	name = squeeze(name)
	keys := []key{{entityType, asWritten, name}}
	words := names.Words(name)
	if len(words) == 0 || len(words) == 1 && len(words[0]) <= maxAcronym && len(name) <= maxAcronym {
		return keys
	}
	keys = append(keys, key{entityType, normalised, strings.Join(words, " ")})
	if slices.ContainsFunc(words, isPositional) {
		return keys
	}
	keys = append(keys, key{entityType, unspaced, strings.Join(words, "")})
	words = slices.DeleteFunc(words, func(word string) bool { return word == "of" || word == "the" })
	slices.Sort(words)
	return append(keys, key{entityType, reordered, strings.Join(words, " ")})
}

// isPositional is whether a word's place carries meaning, as the numbers of a
// chemical name, Chinese characters and the "to" of "left to right shunt" do.
func isPositional(word string) bool {
	return len(word) == 1 || slices.Contains([]string{"to", "non", "not", "without"}, word) ||
		strings.ContainsFunc(word, func(r rune) bool { return !unicode.Is(unicode.Latin, r) })
}

// index finds the most frequent ids under each key. Of a tie, it takes the least.
func index(counts map[entry]int) map[key]string {
	votes := map[key]map[string]int{}
	for e, count := range counts {
		for _, k := range keysOf(e.entityType, e.name) {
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
