package finder

import (
	"strings"
	"unicode"
)

// maxUnits is the longest name. It bounds the work at each place in a text.
const maxUnits = 48

// entry is a name as it was written, so that a stored list does not depend on how
// one release normalises names.
type entry struct {
	entityType, name string
	probability      float32
}

// trie holds names by the keys of their units. Node 0 is the root.
type trie struct {
	next    map[edge]int32
	entries map[ending]*entry
}

type edge struct {
	from int32
	key  string
}

// ending is where a name ends, and its spelling if it is an acronym.
type ending struct {
	node     int32
	spelling string
}

func newTrie() trie { return trie{map[edge]int32{}, map[ending]*entry{}} }

// add returns the entry that the name now stands for: e, or an earlier one that
// matches the same texts. It returns nil for a name with no units or too many.
func (t trie) add(e *entry) *entry {
	units := unitsOf(e.name)
	if len(units) == 0 || len(units) > maxUnits {
		return nil
	}
	var node int32
	for _, u := range units {
		step := edge{node, u.key}
		if node = t.next[step]; node == 0 {
			node = int32(len(t.next) + 1)
			t.next[step] = node
		}
	}
	at := ending{node, acronym(units)}
	if t.entries[at] == nil {
		t.entries[at] = e
	}
	return t.entries[at]
}

// longest returns the longest name that units begin with, and its number of units.
func (t trie) longest(units []unit) (found *entry, length int) {
	var node int32
	for i, u := range units {
		if node = t.next[edge{node, u.key}]; node == 0 {
			break
		}
		e := t.entries[ending{node, acronym(units[:i+1])}]
		if e == nil {
			e = t.entries[ending{node: node}]
		}
		if e != nil {
			found, length = e, i+1
		}
	}
	return found, length
}

// acronym returns the spelling, less a plural, of a name whose letter case tells it
// from a word, as with "NO", "Ca" and "5-FU". For any other it returns "".
func acronym(units []unit) string {
	const mostCharacters = 6
	var spelling strings.Builder
	characters, capitals, small := 0, 0, 0
	for _, u := range units {
		for _, r := range u.written {
			if characters++; characters > mostCharacters || isUnspaced(r) {
				return ""
			}
			if unicode.IsUpper(r) {
				capitals++
			} else if unicode.IsLower(r) {
				small++
			}
		}
		spelling.WriteString(u.written)
	}
	switch {
	case capitals == 0 || capitals == 1 && small > 1:
		return ""
	case capitals > 1:
		return strings.TrimSuffix(spelling.String(), "s")
	}
	return spelling.String()
}
