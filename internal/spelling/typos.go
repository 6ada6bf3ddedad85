package spelling

import (
	"iter"
	"strings"
)

// Short words, beginnings and endings are left alone, since one letter there
// makes another thing: "ethanol" and "methanol".
const (
	shortestMistyped = 9
	soundStart       = 2
	soundEnd         = 3
	// longestMistyped, in bytes, bounds the work for one name.
	longestMistyped = 40
)

// Corrections yields a key of each name that is one slip away: a letter added or
// lost, or two swapped, inside a long word. A changed letter is not tried, since it too
// often names another drug: "mephenamine" and "methenamine".
func Corrections(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		words := Words(name)
		key, start := normalised+strings.Join(words, " "), len(normalised)
		if len(key) > longestMistyped {
			return
		}
		for _, word := range words {
			letters := !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
			for at := start + soundStart; letters && len(word) >= shortestMistyped && at < start+len(word)-soundEnd; at++ {
				before, after := key[:at], key[at+1:]
				if !yield(before+after) || !yield(before+after[:1]+key[at:at+1]+after[1:]) {
					return
				}
				for letter := 'a'; letter <= 'z'; letter++ {
					if !yield(before + string(letter) + key[at:]) {
						return
					}
				}
			}
			start += len(word) + 1
		}
	}
}
