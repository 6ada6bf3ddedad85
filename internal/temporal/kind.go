package temporal

import (
	"strings"
	"unicode"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Kind is the part that a mention plays on a timeline.
type Kind uint8

// Other is a mention that has no place on a timeline, such as a dose.
const (
	Other Kind = iota
	Event
	Time
)

// EventAttribute marks a mention as an event, whatever its type and the attribute's value.
const EventAttribute = "event"

// Type returns the mention type that i2b2 has for the kind, or "" for Other.
func (k Kind) Type() string { return [...]string{"", "EVENT", "TIMEX3"}[k] }

// IsTime reports whether a mention type is TIMEX3, Date, Time, Duration or Frequency, in any case.
func IsTime(mentionType string) bool {
	switch strings.ToUpper(mentionType) {
	case "TIMEX3", "DATE", "TIME", "DURATION", "FREQUENCY":
		return true
	}
	return false
}

// Kinds classifies each of a document's mentions, whatever its corpus calls them.
// Times have a type that IsTime takes. Events are the rest that have the type
// EVENT or EventAttribute, or stand at an end of a temporal link. A SECTIME tag
// only repeats a TIMEX3, and is neither.
func Kinds(doc *medrelv1.Document) []Kind {
	linked := map[string]bool{}
	for _, link := range doc.GetLinks() {
		if Merge(link.GetType()) != Unknown {
			linked[link.GetFromId()], linked[link.GetToId()] = true, true
		}
	}
	delete(linked, "")
	kinds := make([]Kind, len(doc.GetMentions()))
	for i, m := range doc.GetMentions() {
		switch typ := strings.ToUpper(m.GetType()); {
		case IsTime(typ):
			kinds[i] = Time
		case typ == "EVENT":
			kinds[i] = Event
		case typ == "SECTIME":
		default:
			if _, marked := m.GetAttributes()[EventAttribute]; marked || linked[m.GetId()] {
				kinds[i] = Event
			}
		}
	}
	return kinds
}

// Wordless reports whether a mention has a text with no letter, digit or
// underscore. The i2b2 measures match such a span to no other.
func Wordless(m *medrelv1.Mention) bool {
	return m.GetText() != "" && !strings.ContainsFunc(m.GetText(), func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) })
}
