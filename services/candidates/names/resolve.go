// Package names resolves the abbreviations that a document defines.
package names

import (
	"sort"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Name is what a mention says, once the document's abbreviations are resolved.
type Name struct {
	// Full is the mention's text with its abbreviations written out.
	Full string
	// Short is whether the whole mention is an abbreviation that the document defines.
	Short bool
	// Long is then the mention of the same type that the definition names, if any.
	Long *medrelv1.Mention
}

// Resolve returns the name of each mention. The mentions are in text order, each
// with its text. Where a short form is defined twice, the last definition before
// a mention holds for it.
func Resolve(text []rune, mentions []*medrelv1.Mention) []Name {
	g := glossary{text: text, defined: map[string][]definition{}, ending: map[ending]*medrelv1.Mention{}}
	for _, d := range findDefinitions(text) {
		key := shortKey(string(text[d.short.start:d.short.end]))
		g.defined[key] = append(g.defined[key], d)
	}
	for _, m := range mentions {
		if at := (ending{m.GetType(), int(m.GetEnd())}); g.ending[at] == nil {
			g.ending[at] = m
		}
	}
	resolved := make([]Name, len(mentions))
	for i, m := range mentions {
		resolved[i] = g.name(m)
	}
	return resolved
}

type ending struct {
	entityType string
	end        int
}

type glossary struct {
	text    []rune
	defined map[string][]definition
	ending  map[ending]*medrelv1.Mention // the longest mention that ends there
}

func (g glossary) name(m *medrelv1.Mention) Name {
	if d, ok := g.definition(m.GetText(), m); ok {
		name := Name{Full: g.longText(d), Short: true}
		if long := g.ending[ending{m.GetType(), d.long.end}]; covers(long, d.long) {
			name.Full, name.Long = long.GetText(), long
		}
		return name
	}
	if len(m.GetText()) > maxLongForm {
		return Name{Full: m.GetText()}
	}
	words := strings.Fields(m.GetText())
	for i, word := range words {
		// A mention that holds the long form too needs no second copy of it.
		if d, ok := g.definition(word, m); ok && (d.long.end <= int(m.GetStart()) || d.long.start >= int(m.GetEnd())) {
			words[i] = g.longText(d)
		}
	}
	return Name{Full: strings.Join(words, " ")}
}

// covers is false for a mention of only the last words of a long form, which may
// name something else: the "cysteine" of "N-acetyl cysteine (NAC)".
func covers(m *medrelv1.Mention, long span) bool {
	return m != nil && int(m.GetStart()) <= long.start && m.GetEnd()-m.GetStart() <= maxLongForm
}

func (g glossary) longText(d definition) string { return string(g.text[d.long.start:d.long.end]) }

func (g glossary) definition(short string, m *medrelv1.Mention) (definition, bool) {
	all := g.defined[shortKey(short)]
	if len(all) == 0 {
		return definition{}, false
	}
	later := sort.Search(len(all), func(i int) bool { return all[i].short.start >= int(m.GetEnd()) })
	return all[max(0, later-1)], true
}

// shortKey keeps letter case, which tells "Mg" from "MG", and drops a plural.
func shortKey(short string) string {
	short = strings.TrimSpace(short)
	if stem := strings.TrimSuffix(short, "s"); len(stem) > 1 && stem == strings.ToUpper(stem) {
		return stem
	}
	return short
}
