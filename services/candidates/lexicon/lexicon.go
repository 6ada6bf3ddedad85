// Package lexicon gives mentions the concept ids that their names had in an
// annotated corpus. Where it is unsure it gives none.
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
	"github.com/medrel/medrel/services/candidates/names"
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

// Lookup returns the ids that a name most often had, or nil.
func (l *Lexicon) Lookup(entityType, name string) []string {
	entityType, keys := strings.ToLower(entityType), spelling.Keys(name)
	for _, text := range keys {
		if ids, ok := l.best[key{entityType, text}]; ok {
			return strings.Split(ids, "|")
		}
	}
	for _, text := range keys {
		if id := l.terms.Named(entityType, text); id != 0 && l.inMeSH[entityType] {
			return []string{id.String()}
		}
	}
	return nil
}

// Link returns the ids of a mention whose name was resolved in its document. An
// abbreviation that the document defines means its long form and nothing else.
func (l *Lexicon) Link(m *medrelv1.Mention, name names.Name) []string {
	if ids := name.Long.GetConceptIds(); len(ids) > 0 {
		return slices.Clone(ids)
	}
	return l.Lookup(m.GetType(), name.Full)
}
