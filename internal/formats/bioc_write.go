package formats

import (
	"maps"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

const (
	biocOpening = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection>
<source>medrel</source>
<date></date>
<key></key>
`
	biocClosing = "</collection>\n"
)

func writeBioC(out *output, doc *medrelv1.Document) error {
	out.put("<document>\n")
	out.leaf("id", out.documentID(doc))
	text, mentions := indexText(doc.GetText()), doc.GetMentions()
	// A reader puts a space between the two passages, and no mention may lie across it.
	if end := doc.GetTitleEnd(); end > 0 && int(end)+1 < text.length && text.cut(int(end), int(end)+1) == " " &&
		!slices.ContainsFunc(mentions, func(m *medrelv1.Mention) bool { return m.GetStart() <= end && end < m.GetEnd() }) {
		writePassage(out, "title", text, 0, end, mentions)
		writePassage(out, "abstract", text, end+1, int32(text.length), mentions)
	} else {
		writePassage(out, "paragraph", text, 0, int32(text.length), mentions)
	}
	for _, r := range doc.GetRelations() {
		ends := conceptEnds[1]
		if r.GetType() == "CID" {
			ends = conceptEnds[0]
		}
		writeBioCRelation(out, "", r.GetType(), r.Probability, r.GetAttributes(), ends[0], r.GetHeadId(), ends[1], r.GetTailId())
		out.put("</relation>\n")
	}
	for _, link := range doc.GetLinks() {
		var set string
		if link.GetSet() > 0 {
			set = number(link.GetSet())
		}
		writeBioCRelation(out, link.GetId(), link.GetType(), link.Probability, link.GetAttributes(), "set", set)
		writeNode(out, link.GetFromId(), "from")
		writeNode(out, link.GetToId(), "to")
		out.put("</relation>\n")
	}
	for _, event := range doc.GetEvents() {
		writeBioCRelation(out, event.GetId(), event.GetType(), nil, event.GetAttributes())
		if event.GetTriggerId() != "" {
			writeNode(out, event.GetTriggerId(), triggerRole)
		}
		for _, argument := range event.GetArguments() {
			role, id := cutRole(argument)
			writeNode(out, id, role)
		}
		out.put("</relation>\n")
	}
	out.put("</document>\n")
	return nil
}

func writePassage(out *output, kind string, text indexedText, start, end int32, mentions []*medrelv1.Mention) {
	out.put("<passage>\n")
	out.leaf("infon", kind, "key", "type")
	out.leaf("offset", number(start))
	out.leaf("text", text.cut(int(start), int(end)))
	for _, m := range mentions {
		if m.GetStart() < start || m.GetStart() >= end {
			continue
		}
		out.tag("annotation", optionalID(m.GetId())...)
		out.put(">\n")
		var assertion string
		if m.GetAssertion() != medrelv1.Assertion_ASSERTION_UNSPECIFIED {
			assertion = assertionName(m.GetAssertion())
		}
		writeInfons(out, m.Probability, m.GetAttributes(),
			"type", m.GetType(), "identifier", strings.Join(m.GetConceptIds(), "|"), "parts", strings.Join(m.GetParts(), "|"), assertionKey, assertion)
		for _, f := range fragmentsOf(m) {
			out.tag("location", "offset", number(f.GetStart()), "length", number(f.GetEnd()-f.GetStart()))
			out.put("/>\n")
		}
		out.leaf("text", text.quote(m))
		out.put("</annotation>\n")
	}
	out.put("</passage>\n")
}

func optionalID(id string) []string {
	if id == "" {
		return nil
	}
	return []string{"id", id}
}

// attributePrefix keeps an attribute apart from the infon of its name that BioC's readers give a meaning.
const attributePrefix = "attribute:"

// writeInfons takes the fixed ones as keys and values in turn, and leaves out the empty.
func writeInfons(out *output, probability *float32, attributes map[string]string, fixed ...string) {
	for infon := range slices.Chunk(fixed, 2) {
		if infon[1] != "" {
			out.leaf("infon", infon[1], "key", infon[0])
		}
	}
	if probability != nil {
		out.leaf("infon", formatProbability(*probability), "key", probabilityKey)
	}
	if len(attributes) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		key := name
		if isReservedInfon(name) {
			key = attributePrefix + name
		}
		out.leaf("infon", attributes[name], "key", key)
	}
}

func isReservedInfon(key string) bool {
	return slices.Contains([]string{"type", "relation", "parts", "set", "score", "CompositeRole", assertionKey, probabilityKey}, key) ||
		slices.Contains(conceptInfons, key) || strings.HasPrefix(key, attributePrefix) ||
		slices.ContainsFunc(conceptEnds, func(ends [2]string) bool { return ends[0] == key })
}

// writeBioCRelation leaves the element open for its nodes.
func writeBioCRelation(out *output, id, kind string, probability *float32, attributes map[string]string, fixed ...string) {
	out.tag("relation", optionalID(id)...)
	out.put(">\n")
	writeInfons(out, probability, attributes, append([]string{"relation", kind}, fixed...)...)
}

func writeNode(out *output, id, role string) {
	out.tag("node", "refid", id, "role", role)
	out.put("/>\n")
}
