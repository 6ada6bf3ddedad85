package formats

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

type hl7Message struct {
	hl7Syntax
	encoding string
	segments []hl7Segment
}

// hl7Note is an MDM message's document, or one report of an ORU message.
type hl7Note struct {
	doc     *medrelv1.Document
	lines   []string
	failure error
	// observations counts the OBX segments; struck, those that the sender took back.
	observations, struck int
	hasPointer           bool
}

func (m *hl7Message) documents(yield func(*medrelv1.Document, error) bool) {
	header := m.segments[0]
	kind, event := strings.ToUpper(m.value(header.field(9), 1)), strings.ToUpper(m.value(header.field(9), 2))
	named := &medrelv1.Document{Id: m.value(header.field(10), 1)}
	opener, carriesNotes := map[string]string{"MDM": "TXA", "ORU": "OBR"}[kind]
	switch {
	case kind == "":
		yield(named, fault.InvalidRequest.Errorf("the message has no type in MSH-9"))
		return
	case !carriesNotes:
		yield(nil, skip(named, "only MDM and ORU messages carry notes"))
		return
	case slices.ContainsFunc(m.segments, func(s hl7Segment) bool { return s[0] == "DSC" && s.field(1) != "" }):
		yield(named, fault.InvalidRequest.Errorf("the message goes on in another (DSC); join them first"))
		return
	}
	facility := m.value(header.field(4), 1)
	var (
		notes   []*hl7Note
		note    *hl7Note
		context = &medrelv1.Source{ // what the segments so far say of the next note
			System: strings.Trim(m.value(header.field(3), 1)+"^"+facility, "^"), Date: isoTime(m.value(header.field(7), 1)),
		}
	)
	for _, s := range m.segments {
		switch s[0] {
		case "PID":
			context.Patient, context.Encounter, note = cmp.Or(m.identifier(s.field(3), facility), m.identifier(s.field(2), facility)), "", nil
		case "PV1":
			context.Encounter = m.identifier(s.field(19), facility)
		case opener:
			note = &hl7Note{doc: m.describe(s, event, context)}
			notes = append(notes, note)
		case "OBX":
			if note == nil { // a result with no order
				note = &hl7Note{doc: m.describe(hl7Segment{opener}, event, context)}
				notes = append(notes, note)
			}
			m.addObservation(note, s)
		case "NTE":
			if note != nil {
				note.lines = append(note.lines, m.lines(s.field(3))...)
			}
		}
	}
	if len(notes) == 0 {
		yield(named, fault.InvalidRequest.Errorf("the message has no %s segment; it may have been cut short", opener))
	}
	for _, note := range notes {
		if !yield(note.doc, m.finish(note)) {
			return
		}
	}
}

// identifier writes a CX field as "authority|id". Of several, a medical record number is taken.
func (m *hl7Message) identifier(field, facility string) string {
	all := slices.DeleteFunc(strings.Split(field, m.repetition), func(one string) bool { return m.value(one, 1) == "" })
	if len(all) == 0 {
		return ""
	}
	chosen := all[max(0, slices.IndexFunc(all, func(one string) bool { return m.value(one, 5) == "MR" }))]
	// An id with no authority is the sending facility's own.
	authority := cmp.Or(m.value(chosen, 4), facility)
	if _, oid, _ := strings.Cut(m.part(chosen, 4), m.subcomponent); strings.HasSuffix(oid, m.subcomponent+"ISO") {
		authority = "urn:oid:" + strings.TrimSuffix(oid, m.subcomponent+"ISO")
	}
	return authority + "|" + m.value(chosen, 1)
}

// entity writes an EI field: a number, and the application that gave it out.
func (m *hl7Message) entity(field string) string {
	parts := []string{m.value(field, 1), m.value(field, 2), m.value(field, 3)}
	return strings.TrimRight(strings.Join(parts, "^"), "^")
}

// describe returns the document that a TXA or OBR segment opens, without its text.
func (m *hl7Message) describe(s hl7Segment, event string, context *medrelv1.Source) *medrelv1.Document {
	source := proto.CloneOf(context)
	var date string
	if s[0] == "TXA" {
		source.Id, source.Version, date = m.entity(s.field(12)), m.value(s.field(8), 1), cmp.Or(s.field(4), s.field(6), s.field(7))
		switch availability := strings.ToUpper(m.value(s.field(19), 1)); {
		case event == "T11" || availability == "CA":
			source.Status = medrelv1.NoteStatus_NOTE_STATUS_CANCELLED
		case availability == "OB":
			source.Status = medrelv1.NoteStatus_NOTE_STATUS_REPLACED
		case (event == "T09" || event == "T10") && m.entity(s.field(13)) != "":
			source.Replaces = []string{m.entity(s.field(13))}
		}
	} else {
		// The reports of one order often share its number.
		if source.Id = cmp.Or(m.entity(s.field(3)), m.entity(s.field(2))); source.GetId() != "" {
			source.Id += "/" + cmp.Or(m.value(s.field(4), 1), m.value(s.field(4), 2))
		}
		source.Version, date = m.value(s.field(22), 1), s.field(7)
		if strings.EqualFold(m.value(s.field(25), 1), "X") {
			source.Status = medrelv1.NoteStatus_NOTE_STATUS_CANCELLED
		}
	}
	source.Date = cmp.Or(isoTime(m.value(date, 1)), source.GetDate())
	id := cmp.Or(m.value(s.field(3), 1), m.value(s.field(2), 1))
	if s[0] == "TXA" {
		id = cmp.Or(m.value(s.field(12), 1), source.GetId())
	}
	return &medrelv1.Document{Id: id, Source: source, TextDerived: true}
}

// lines splits a text at its repetitions before it is unescaped.
func (m *hl7Message) lines(field string) []string {
	lines := strings.Split(field, m.repetition)
	for i, line := range lines {
		lines[i] = m.unescape(line)
	}
	return lines
}

func (m *hl7Message) addObservation(note *hl7Note, s hl7Segment) {
	note.observations++
	if status := strings.ToUpper(s.field(11)); status == "D" || status == "W" {
		note.struck++
		return
	}
	switch strings.ToUpper(s.field(2)) {
	case "TX", "FT", "ST", "":
		// A raw delimiter pushes the rest of a text into the units, and the status out of its place.
		if s.field(6) != "" && len(s.field(11)) != 1 {
			note.failure = fault.InvalidRequest.Errorf(`an OBX segment's text runs on into OBX-6; write a field delimiter in it as \F\`)
		}
		note.lines = append(note.lines, m.lines(s.field(5))...)
	case "RP":
		note.hasPointer = true
	case "ED":
		for value := range strings.SplitSeq(s.field(5), m.repetition) {
			text, err := m.embeddedText(value)
			note.lines, note.failure = append(note.lines, text), cmp.Or(note.failure, err)
		}
	}
}

// embeddedText reads an ED value: application, type, subtype, encoding and data.
func (m *hl7Message) embeddedText(value string) (text string, err error) {
	kind, subtype := strings.ToLower(m.value(value, 2)), strings.ToLower(m.value(value, 3))
	contentType := cmp.Or(map[string]string{"ap": "application", "im": "image", "au": "audio", "tx": "text", "ft": "text"}[kind], kind, "text") + "/" + cmp.Or(subtype, "plain")
	if strings.Contains(subtype, "/") {
		contentType = subtype
	} else if strings.Contains(kind, "/") {
		contentType = kind
	}
	if err := unreadableType(contentType); err != nil {
		return "", err
	}
	var data string
	if parts := strings.SplitN(value, m.component, 5); len(parts) == 5 {
		data = m.unescape(parts[4])
	}
	content, encoding := []byte(data), m.encoding
	switch strings.ToLower(m.value(value, 4)) {
	case "base64":
		content, err = decodeBase64(data)
	case "hex":
		if content, err = hex.DecodeString(data); err != nil {
			err = fault.InvalidRequest.Errorf("an attachment's data is not hexadecimal")
		}
	case "a":
		encoding = ""
	default:
		err = fault.InvalidRequest.Errorf("an ED value must have Base64, Hex or A as its fourth component, and its data as the fifth")
	}
	if err != nil {
		return "", err
	}
	return attachmentText(contentType, content, encoding)
}

func (m *hl7Message) finish(note *hl7Note) error {
	doc := note.doc
	if note.struck > 0 && note.struck == note.observations {
		doc.Source.Status = medrelv1.NoteStatus_NOTE_STATUS_ENTERED_IN_ERROR
	}
	if skipped := Withdrawn(doc); skipped != nil {
		return skipped
	}
	const pointer = "an OBX segment points to content elsewhere (RP), which is never fetched"
	doc.Text = strings.Join(note.lines, "\n")
	switch empty := strings.TrimSpace(doc.GetText()) == ""; {
	case note.failure != nil:
		return note.failure
	case !utf8.ValidString(doc.GetText()): // only \X..\ can have brought such bytes
		return fault.InvalidRequest.Errorf(`a \X..\ escape is not UTF-8`)
	case empty && note.hasPointer:
		return skip(doc, pointer)
	case empty:
		return skip(doc, "it has no text in an OBX or NTE segment")
	case note.hasPointer:
		doc.Notices = []string{pointer}
	}
	return nil
}
