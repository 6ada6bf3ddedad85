package formats

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
)

type bratWriter struct {
	out      *output
	mentions map[string]*medrelv1.Mention
	// names has the brat id of each mention and event, by the id that the document gives it.
	names map[string]string
	// counts has the last number of each kind of line that is numbered as it is written.
	counts map[string]int32
}

// bratIDs returns the items' own ids if all of them suit brat, and otherwise numbers them.
func bratIDs[T interface{ GetId() string }](letter string, items []T) []string {
	ids, seen, suit := make([]string, len(items)), make(map[string]bool, len(items)), true
	for i, item := range items {
		id := item.GetId()
		digits, ok := strings.CutPrefix(id, letter)
		suit = suit && ok && digits != "" && strings.Trim(digits, "0123456789") == "" && !seen[id]
		ids[i], seen[id] = id, true
	}
	for i := 0; i < len(ids) && !suit; i++ {
		ids[i] = letter + number(int32(i+1))
	}
	return ids
}

func writeBrat(out *output, doc *medrelv1.Document) error {
	w := &bratWriter{out: out, mentions: mentionsByID(doc), names: make(map[string]string, len(doc.GetMentions())), counts: map[string]int32{}}
	events := slices.DeleteFunc(slices.Clone(doc.GetEvents()), func(e *medrelv1.Event) bool { return w.mentions[e.GetTriggerId()] == nil })
	out.omit(lostEvents, len(doc.GetEvents())-len(events))
	mentionIDs, eventIDs := bratIDs("T", doc.GetMentions()), bratIDs("E", events)
	for i, e := range slices.Backward(events) {
		w.names[e.GetId()] = eventIDs[i]
	}
	text := indexText(doc.GetText())
	for i, m := range doc.GetMentions() {
		if w.mentions[m.GetId()] == m {
			w.names[m.GetId()] = mentionIDs[i]
		}
		w.writeMention(mentionIDs[i], m, text)
	}
	for i, e := range events {
		words := []string{word(e.GetType()) + ":" + w.names[e.GetTriggerId()]}
		for _, argument := range e.GetArguments() {
			role, id := cutRole(argument)
			words = append(words, word(role+":"+cmp.Or(w.names[id], id)))
		}
		out.row("\t", eventIDs[i], strings.Join(words, " "))
		w.writeAttributes(eventIDs[i], e.GetAttributes())
	}
	w.writeLinks(doc.GetLinks())
	return nil
}

var meshID = regexp.MustCompile(`^[CD]\d+$`)

func (w *bratWriter) writeMention(id string, m *medrelv1.Mention, text indexedText) {
	var spans, words []string
	for _, f := range fragmentsOf(m) {
		for _, line := range withinLines(f, text) {
			spans = append(spans, number(line.GetStart())+" "+number(line.GetEnd()))
			words = append(words, text.cut(int(line.GetStart()), int(line.GetEnd())))
		}
	}
	w.out.row("\t", id, cmp.Or(word(m.GetType()), "Entity")+" "+strings.Join(spans, ";"), strings.Join(words, " "))
	for _, concept := range m.GetConceptIds() {
		if meshID.MatchString(concept) {
			concept = mesh.Prefix + concept
		} else if !strings.Contains(concept, ":") {
			concept = unnamedVocabulary + concept
		}
		w.out.row("\t", w.next("N"), "Reference "+id+" "+word(concept), strings.Join(words, " "))
	}
	if m.GetAssertion() != medrelv1.Assertion_ASSERTION_UNSPECIFIED {
		w.out.row("\t", w.next("A"), assertionKey+" "+id+" "+assertionName(m.GetAssertion()))
	}
	w.writeAttributes(id, m.GetAttributes())
}

// withinLines splits a span at its line breaks, which brat allows in none.
func withinLines(span *medrelv1.Span, text indexedText) (lines []*medrelv1.Span) {
	covered := text.cut(int(span.GetStart()), int(span.GetEnd()))
	if !strings.ContainsAny(covered, "\r\n") || strings.Trim(covered, "\r\n") == "" {
		return []*medrelv1.Span{span}
	}
	start, at := span.GetStart(), span.GetStart()
	for _, r := range covered + "\n" {
		if r == '\r' || r == '\n' {
			if at > start {
				lines = append(lines, &medrelv1.Span{Start: start, End: at})
			}
			start = at + 1
		}
		at++
	}
	return lines
}

func (w *bratWriter) next(letter string) string {
	w.counts[letter]++
	return letter + number(w.counts[letter])
}

func (w *bratWriter) writeAttributes(id string, attributes map[string]string) {
	if len(attributes) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		value := attributes[name]
		switch kind, isNote := strings.CutPrefix(name, notePrefix); {
		case name == eventAttribute || name == fromAttribute || name == toAttribute || kind == "":
		case isNote:
			for line := range strings.SplitSeq(value, "\n") {
				w.out.row("\t", w.next("#"), word(kind)+" "+id, line)
			}
		case value == "true":
			w.out.row("\t", w.next("A"), word(name)+" "+id)
		default:
			w.out.row("\t", w.next("A"), word(name)+" "+id+" "+word(value))
		}
	}
}

// ends returns a link's arguments with their roles. ok is false if brat would refuse it.
func (w *bratWriter) ends(link *medrelv1.Link) (from, to string, ok bool) {
	end := func(id, role, attribute string) string {
		name := cmp.Or(w.names[bratEnd(w.mentions[id])], w.names[id])
		if written := link.GetAttributes()[attribute]; written != "" {
			role, id = cutRole(written)
			name = cmp.Or(w.names[id], name)
		}
		if link.GetSet() > 0 || name == "" {
			return name
		}
		return word(role) + ":" + name
	}
	from, to = end(link.GetFromId(), "Arg1", fromAttribute), end(link.GetToId(), "Arg2", toAttribute)
	return from, to, from != "" && to != "" && link.GetType() != ""
}

func (w *bratWriter) writeLinks(links []*medrelv1.Link) {
	var (
		relations []*medrelv1.Link
		sets      [][]string // each a type and its members
		last      *medrelv1.Link
	)
	for _, link := range links {
		switch from, to, ok := w.ends(link); {
		case !ok:
			w.out.omit(lostDangling, 1)
		case link.GetSet() == 0:
			relations = append(relations, link)
		case link.GetSet() == last.GetSet() && link.GetType() == last.GetType() && link.GetFromId() == last.GetToId():
			sets[len(sets)-1], last = append(sets[len(sets)-1], to), link
		default:
			sets, last = append(sets, []string{word(link.GetType()), from, to}), link
		}
	}
	for i, id := range bratIDs("R", relations) {
		from, to, _ := w.ends(relations[i])
		w.out.row("\t", id, word(relations[i].GetType())+" "+from+" "+to)
		w.writeAttributes(id, relations[i].GetAttributes())
	}
	for _, set := range sets {
		w.out.row("\t", "*", strings.Join(set, " "))
	}
}
