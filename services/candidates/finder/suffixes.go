package finder

import (
	"iter"
	"unicode/utf8"
)

// suffixMark begins the name of an entry that is a suffix. No name that is learned has it.
const suffixMark = "\t"

// A suffix such as "itis" or "azole" is kept if it ends at least suffixNames listed
// names of one type, and those are suffixShare of the words that it ends.
const (
	suffixNames = 2
	suffixShare = 0.7

	shortestSuffix, longestSuffix = 4, 6
	shortestStem                  = 3
)

// suffixesOf yields a word's suffixes, the longest first. A word outside ASCII has none.
func suffixesOf(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if utf8.RuneCountInString(word) != len(word) {
			return
		}
		for n := min(longestSuffix, len(word)-shortestStem); n >= shortestSuffix; n-- {
			if !yield(word[len(word)-n:]) {
				return
			}
		}
	}
}

func (f *Finder) bySuffix(word string) *entry {
	for suffix := range suffixesOf(word) {
		if e := f.suffixes[suffix]; e != nil {
			return e
		}
	}
	return nil
}

// learnSuffixes takes the keys of the training text's words, each with its entry if it
// was a name. One that was dropped has no probability.
func learnSuffixes(words map[string]*entry) []*entry {
	all, named := map[string]int{}, map[entry]int{}
	for word, e := range words {
		for suffix := range suffixesOf(word) {
			if all[suffix]++; e != nil && e.probability > 0 {
				named[entry{entityType: e.entityType, name: suffix}]++
			}
		}
	}
	var kept []*entry
	for e, count := range named {
		if share := float32(count) / float32(all[e.name]); count >= suffixNames && share >= suffixShare {
			kept = append(kept, &entry{e.entityType, suffixMark + e.name, smoothed(count, all[e.name])})
		}
	}
	return kept
}
