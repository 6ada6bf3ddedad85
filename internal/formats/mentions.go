package formats

import (
	"fmt"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// enclose sets a mention's start and end by its fragments, and keeps those only if there are several.
func enclose(m *medrelv1.Mention) {
	m.Start, m.End = m.GetFragments()[0].GetStart(), 0
	for _, f := range m.GetFragments() {
		m.Start, m.End = min(m.GetStart(), f.GetStart()), max(m.GetEnd(), f.GetEnd())
	}
	if len(m.GetFragments()) == 1 {
		m.Fragments = nil
	}
}

func fragmentsOf(m *medrelv1.Mention) []*medrelv1.Span {
	if len(m.GetFragments()) > 0 {
		return m.GetFragments()
	}
	return []*medrelv1.Span{{Start: m.GetStart(), End: m.GetEnd()}}
}

// quote returns a mention's words: its fragments, with a space between them.
func (t indexedText) quote(m *medrelv1.Mention) (words, problem string) {
	var parts []string
	for _, f := range fragmentsOf(m) {
		if problem := t.spanProblem(f.GetStart(), f.GetEnd()); problem != "" {
			return "", problem
		}
		parts = append(parts, t.cut(int(f.GetStart()), int(f.GetEnd())))
	}
	return strings.Join(parts, " "), ""
}

// anchorMentions gives doc this text, if each mention that has a text quotes it.
// Each then has the text from its start to its end.
func anchorMentions(doc *medrelv1.Document, text string) (at int, problem string) {
	indexed := indexText(text)
	for i, m := range doc.GetMentions() {
		words, problem := indexed.quote(m)
		if problem == "" && m.GetText() != "" && !sameWords(words, m.GetText()) && !sameWords(indexed.of(m), m.GetText()) {
			problem = fmt.Sprintf("the mention at %d-%d differs from the text there; offsets count characters from 0", m.GetStart(), m.GetEnd())
		}
		if problem != "" {
			return i, problem
		}
	}
	for _, m := range doc.GetMentions() {
		m.Text = indexed.of(m)
	}
	doc.Text = text
	return 0, ""
}

// setAttribute leaves out an empty value, which says nothing.
func setAttribute(attributes *map[string]string, name, value string) {
	if value == "" {
		return
	}
	if *attributes == nil {
		*attributes = map[string]string{}
	}
	(*attributes)[name] = value
}

// of returns the text from a mention's start to its end.
func (t indexedText) of(m *medrelv1.Mention) string { return t.cut(int(m.GetStart()), int(m.GetEnd())) }
