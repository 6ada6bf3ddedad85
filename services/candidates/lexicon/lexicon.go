// Package lexicon gives mentions the concept ids that their names had in an
// annotated corpus, or have in imported MeSH. Where it is unsure it gives none.
package lexicon

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/spelling"
	"github.com/medrel/medrel/services/candidates/concept"
)

// Lexicon maps names to concept ids. It is safe for concurrent use.
type Lexicon struct {
	counts map[entry]int // in how many documents
	best   map[key]string
	// inMeSH is the types whose ids are mostly MeSH's. Only those get ids from terms.
	inMeSH map[string]bool
	terms  *knowledge.Snapshot
}

// entry is a name as it was written, so that a stored lexicon does not depend on
// how one release normalises names.
type entry struct {
	entityType string // in lower case
	name       string
	ids        string // sorted, joined by "|"
}

// Learn reads the linked mentions of the documents, and the parts of composite
// ones. The order of documents and mentions does not matter.
func Learn(docs []*medrelv1.Document) *Lexicon {
	counts := map[entry]int{}
	for _, doc := range docs {
		for e := range entriesOf(doc) {
			counts[e]++
		}
	}
	return newLexicon(counts)
}

func newLexicon(counts map[entry]int) *Lexicon {
	return &Lexicon{counts: counts, best: index(counts), inMeSH: typesInMeSH(counts)}
}

// HasMeSH is whether imported names can add to the lexicon.
func (l *Lexicon) HasMeSH() bool { return len(l.inMeSH) > 0 }

// With returns a lexicon that also knows the names of a snapshot, which may be nil.
func (l *Lexicon) With(terms *knowledge.Snapshot) *Lexicon {
	with := *l
	with.terms = terms
	return &with
}

func entriesOf(doc *medrelv1.Document) map[entry]bool {
	text := []rune(doc.GetText())
	entries := map[entry]bool{}
	for _, m := range doc.GetMentions() {
		add := func(name string, ids ...string) {
			if name = spelling.Squeeze(name); name != "" && len(ids) > 0 {
				entries[entry{strings.ToLower(m.GetType()), name, strings.Join(ids, "|")}] = true
			}
		}
		ids, parts := concept.Of(m)
		name := m.GetText()
		if name == "" && 0 <= m.GetStart() && m.GetStart() < m.GetEnd() && int(m.GetEnd()) <= len(text) {
			name = string(text[m.GetStart():m.GetEnd()])
		}
		add(name, ids...)
		for i, part := range parts {
			add(part, ids[i])
		}
	}
	return entries
}

func sorted(counts map[entry]int) []entry {
	return slices.SortedFunc(maps.Keys(counts), func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.entityType, b.entityType), cmp.Compare(a.name, b.name), cmp.Compare(a.ids, b.ids))
	})
}
