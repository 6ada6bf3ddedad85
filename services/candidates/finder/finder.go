// Package finder finds mentions by their names, for the models that do not tag.
//
// It takes the longest name at the leftmost place, as whole words where a script has
// spaces and anywhere in Chinese. Letter case counts only in acronyms, and number,
// accents, hyphens and British spelling never. Time grows in step with the text.
package finder

import (
	"cmp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/services/candidates/names"
)

// Finder is a list of names with their types. It is safe for concurrent use.
type Finder struct {
	entries []*entry
	names   trie
	// suffixes tell the type of a word that is not in the list.
	suffixes map[string]*entry
}

func newFinder(entries []*entry) *Finder {
	f := &Finder{entries: entries, names: newTrie(), suffixes: map[string]*entry{}}
	for _, e := range entries {
		if suffix, is := strings.CutPrefix(e.name, suffixMark); is {
			f.suffixes[suffix] = e
		} else {
			f.names.add(e)
		}
	}
	return f
}

// match is a name at a place in a text.
type match struct {
	*entry
	start, end int32
}

// Find returns a text's mentions in order, without concept ids. None overlap. A
// short form that the text defines has the type of its long form.
func (f *Finder) Find(text string) ([]*medrelv1.Mention, error) {
	if err := limits.CheckText(text); err != nil {
		return nil, err
	}
	units, characters := unitsOf(text), []rune(text)
	matches := f.scan(units, trie{})
	if defined := names.Defined(characters); len(defined) > 0 {
		matches = f.scan(units, shortForms(defined, matches))
	}
	if err := limits.CheckMentions(len(matches)); err != nil {
		return nil, err
	}
	mentions := make([]*medrelv1.Mention, len(matches))
	for i, m := range matches {
		mentions[i] = &medrelv1.Mention{Start: m.start, End: m.end, Text: string(characters[m.start:m.end]), Type: m.entityType, Probability: new(m.probability)}
	}
	return mentions, nil
}

// scan lets a document's own short forms override the list.
func (f *Finder) scan(units []unit, own trie) []match {
	var matches []match
	for len(units) > 0 {
		e, length := f.names.longest(units)
		if short, n := own.longest(units); short != nil && n >= length {
			e, length = short, n
		}
		if e == nil {
			e, length = f.bySuffix(units[0].key), 1
		}
		if e != nil && e.entityType != "" {
			matches = append(matches, match{e, units[0].start, units[length-1].end})
		}
		units = units[length:]
	}
	return matches
}

// shortForms gives each abbreviation the type of the match that ends its long form.
// Without one it has no type, and so hides a listed name that is spelled like it.
func shortForms(defined []names.Abbreviation, matches []match) trie {
	own := newTrie()
	for _, a := range defined {
		short := own.add(&entry{name: a.Short})
		long, found := slices.BinarySearchFunc(matches, a.LongEnd, func(m match, end int) int { return cmp.Compare(int(m.end), end) })
		if found && short != nil && short.entityType == "" {
			short.entityType, short.probability = matches[long].entityType, matches[long].probability
		}
	}
	return own
}
