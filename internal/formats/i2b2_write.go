package formats

import (
	"cmp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/temporal"
)

// i2b2Attributes follow id, start, end and text, in the order that the official scripts need.
var i2b2Attributes = map[string][]string{
	eventType:   {"modality", "polarity", "type"},
	timeType:    {"type", "val", "mod"},
	sectionType: {"type", "dvalue"},
}

// e3cNames are what E3C calls some of those.
var e3cNames = map[string]string{"modality": "contextualModality", "val": "value", "type": "timex3Class"}

// i2b2Kind is the tag of a mention of any type.
func i2b2Kind(m *medrelv1.Mention) string {
	switch kind := strings.ToUpper(m.GetType()); {
	case kind == sectionType:
		return kind
	case temporal.IsTime(kind):
		return timeType
	default:
		return eventType
	}
}

// i2b2ID is a mention's id. The scripts tell an event from a time by its first letter.
func i2b2ID(m *medrelv1.Mention) string {
	if kind := i2b2Kind(m); m.GetType() != kind && !strings.HasPrefix(m.GetId(), kind[:1]) {
		return kind[:1] + m.GetId()
	}
	return m.GetId()
}

func writeI2B2(out *output, doc *medrelv1.Document) error {
	out.put(`<?xml version="1.0" encoding="UTF-8" ?>`, "\n<", i2b2Root, ">\n<TEXT>")
	out.cdata(doc.GetText())
	out.put("</TEXT>\n<TAGS>\n")
	text, mentions := indexText(printable(doc.GetText())), doc.GetMentions()
	if slices.ContainsFunc(mentions, func(m *medrelv1.Mention) bool { return m.GetId() == "" }) {
		mentions = withIDs(mentions)
	}
	writeKind := func(kind string) {
		for _, m := range mentions {
			if i2b2Kind(m) == kind {
				writeI2B2Mention(out, kind, m, text.of(m))
			}
		}
	}
	writeKind(eventType)
	writeKind(timeType)
	byID := mentionsByID(doc)
	end := func(id string) (name, words string) {
		if m := byID[id]; m != nil {
			return i2b2ID(m), text.of(m)
		}
		return id, id
	}
	// Under the metric oo, the scripts never credit a link whose id has an R.
	renumber := slices.ContainsFunc(doc.GetLinks(), func(link *medrelv1.Link) bool { return link.GetId() == "" || link.GetId()[0] == 'R' })
	for i, link := range doc.GetLinks() {
		id := link.GetId()
		if renumber {
			id = "TL" + number(int32(i))
		}
		from, fromText := end(link.GetFromId())
		to, toText := end(link.GetToId())
		out.tag("TLINK", "id", id, "fromID", from, "fromText", fromText, "toID", to, "toText", toText, "type", link.GetType())
		out.put(" />\n")
		out.omitAttributes(link.GetAttributes(), 0)
	}
	writeKind(sectionType)
	out.put("</TAGS>\n</", i2b2Root, ">\n")
	return nil
}

func writeI2B2Mention(out *output, kind string, m *medrelv1.Mention, text string) {
	values := append(make([]string, 0, 14), "id", i2b2ID(m), "start", number(m.GetStart()), "end", number(m.GetEnd()), "text", text)
	unwritten := len(m.GetAttributes())
	for _, name := range i2b2Attributes[kind] {
		value := m.GetAttributes()[name]
		if alias := e3cNames[name]; value == "" && alias != "" {
			value = m.GetAttributes()[alias]
		}
		if value != "" {
			unwritten--
		}
		values = append(values, name, cmp.Or(value, impliedValue(name, kind, m)))
	}
	out.tag(kind, values...)
	out.put(" />\n")
	out.omit(lostAttributes, unwritten)
	if m.GetAssertion() == medrelv1.Assertion_ASSERTION_SOMEONE_ELSE {
		out.omit("marks that a mention is about someone else", 1)
	}
}

// impliedValue is what a mention's own fields say of an attribute. It is empty where they say nothing.
func impliedValue(name, kind string, m *medrelv1.Mention) string {
	switch assertion := m.GetAssertion(); {
	case name == "type" && m.GetType() != kind && kind == timeType:
		return strings.ToUpper(m.GetType())
	case name == "type" && m.GetType() != kind:
		return m.GetType()
	case assertion == medrelv1.Assertion_ASSERTION_UNSPECIFIED:
		return ""
	case name == "polarity" && assertion == medrelv1.Assertion_ASSERTION_NEGATED:
		return "NEG"
	case name == "modality" && assertion == medrelv1.Assertion_ASSERTION_HYPOTHETICAL:
		return "HYPOTHETICAL"
	default:
		return map[string]string{"polarity": "POS", "modality": "FACTUAL"}[name]
	}
}
