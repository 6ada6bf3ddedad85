package finder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

const (
	// leastShare is how often a name must be a mention, of the places where it is
	// found in the training text. It keeps out "lead" and "block".
	leastShare = 0.5
	// shortestAcronym keeps out "NO" and "PD", which mean something else in the next
	// text. They are still found where a text defines them.
	shortestAcronym = 3
)

// Learn lists the names of the documents' mentions, which must carry their text, each
// with the type that it most often had. If there is a dictionary, it lists the names
// of that instead. The order of the documents does not matter.
func Learn(docs []*medrelv1.Document, dictionary []*medrelv1.Mention) *Finder {
	if len(dictionary) > 0 {
		entries := entriesOf(dictionary)
		for _, e := range entries {
			e.probability = 1
		}
		return newFinder(entries)
	}
	var mentions []*medrelv1.Mention
	for _, doc := range docs {
		mentions = append(mentions, doc.GetMentions()...)
	}
	// Of spellings that match the same texts, only the first is ever found, and kept.
	all := newFinder(entriesOf(mentions))
	found, words := all.tally(docs)
	var kept []*entry
	for e, votes := range found {
		if short := acronym(unitsOf(e.name)); (short == "" || len(short) >= shortestAcronym) && votes.settle(e) {
			kept = append(kept, e)
		}
	}
	return newFinder(slices.SortedFunc(slices.Values(append(kept, learnSuffixes(words)...)), compare))
}

// entriesOf returns the distinct types and names of mentions, sorted.
func entriesOf(mentions []*medrelv1.Mention) []*entry {
	entries := make([]*entry, len(mentions))
	for i, m := range mentions {
		entries[i] = &entry{entityType: m.GetType(), name: strings.Join(strings.Fields(m.GetText()), " ")}
	}
	slices.SortFunc(entries, compare)
	return slices.CompactFunc(entries, func(a, b *entry) bool { return *a == *b })
}

func compare(a, b *entry) int {
	return cmp.Or(cmp.Compare(a.entityType, b.entityType), cmp.Compare(a.name, b.name))
}

// votes counts the places where a name was found by the type of the mention there, or "".
type votes map[string]int

// tally finds the names in annotated documents. It also returns the keys of all
// their words, each with its entry if it is a name and no acronym.
func (f *Finder) tally(docs []*medrelv1.Document) (found map[*entry]votes, words map[string]*entry) {
	found, words = map[*entry]votes{}, map[string]*entry{}
	for _, doc := range docs {
		gold := map[[2]int32]string{}
		for _, m := range doc.GetMentions() {
			gold[[2]int32{m.GetStart(), m.GetEnd()}] = m.GetType()
		}
		units := unitsOf(doc.GetText())
		for _, m := range f.scan(units, trie{}) {
			if found[m.entry] == nil {
				found[m.entry] = votes{}
			}
			found[m.entry][gold[[2]int32{m.start, m.end}]]++
		}
		for _, u := range units {
			words[u.key], _ = f.names.longest([]unit{{key: u.key}})
		}
	}
	return found, words
}

// settle gives e its commonest type and its probability, if it is a mention often enough.
func (v votes) settle(e *entry) bool {
	best, most, all := "", 0, 0
	for _, entityType := range slices.Sorted(maps.Keys(v)) {
		if all += v[entityType]; entityType != "" && v[entityType] > most {
			best, most = entityType, v[entityType]
		}
	}
	if most == 0 || float32(most) < leastShare*float32(all) {
		return false
	}
	e.entityType, e.probability = best, smoothed(most, all)
	return true
}

// smoothed is Laplace's estimate of a share.
func smoothed(hits, trials int) float32 { return float32(hits+1) / float32(trials+2) }
