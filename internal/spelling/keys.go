package spelling

import (
	"slices"
	"strings"
	"unicode"
)

// Each key begins with how closely two names that share it agree.
const (
	asWritten   = "="
	normalised  = "n" // see Key
	unspaced    = "u" // "hyper-tension"
	reordered   = "r" // "failure of the liver"
	paraphrased = "p" // see Gist
)

// maxAcronym is the length in bytes up to which letter case tells names apart:
// "Mg" and "MG", "Ca" and "CA".
const maxAcronym = 3

// Keys returns what to index a name by, and to look it up by, the strictest first.
func Keys(name string) []string {
	name = Squeeze(name)
	keys := []string{asWritten + name}
	words := Words(name)
	if len(words) == 0 || len(words) == 1 && len(words[0]) <= maxAcronym && len(name) <= maxAcronym {
		return keys
	}
	keys = append(keys, normalised+strings.Join(words, " "))
	if slices.ContainsFunc(words, isPositional) {
		return keys
	}
	keys = append(keys, unspaced+strings.Join(words, ""))
	words = slices.DeleteFunc(words, func(word string) bool { return word == "of" || word == "the" })
	slices.Sort(words)
	return append(keys, reordered+strings.Join(words, " "))
}

// isPositional is whether a word's place carries meaning, as the numbers of a
// chemical name, Chinese characters and the "to" of "left to right shunt" do.
func isPositional(word string) bool {
	return len(word) == 1 || slices.Contains([]string{"to", "non", "not", "without"}, word) ||
		strings.ContainsFunc(word, func(r rune) bool { return !unicode.Is(unicode.Latin, r) })
}

// Squeeze leaves one space between words, and none around them.
func Squeeze(name string) string { return strings.Join(strings.Fields(name), " ") }
