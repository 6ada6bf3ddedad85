// Package fhir states a note's findings as a FHIR R4 transaction, which makes a
// server hold exactly those findings for the note however often it is sent.
package fhir

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/decision"
	"github.com/medrel/medrel/internal/fault"
)

// These names are stored in hospitals' servers, and ids are made from base: they must never change.
const (
	base         = "https://github.com/medrel/medrel/fhir/"
	noteSystem   = base + "note"
	modelSystem  = base + "model"
	statusSystem = base + "status"
	meshSystem   = "https://www.nlm.nih.gov/mesh"

	causalitySystem = "http://terminology.hl7.org/CodeSystem/adverse-event-causality-assess"

	// inducedLabel is the one relation that is an adverse event.
	inducedLabel = "CID"
)

var (
	namespace   = uuid.NewSHA1(uuid.NameSpaceURL, []byte(base))
	unconfirmed = coding{statusSystem, "unconfirmed-machine-finding", "Found in a note by software, and not confirmed by a clinician"}
	possible    = coding{causalitySystem, "Possible", "Possible"}
	meshID      = regexp.MustCompile(`^[CD]\d{6,9}$`)
)

// Omitted counts what a transaction could not state.
type Omitted struct{ Relations, RuledOut, Dates int }

// idOf makes an id that differs if any of the parts does.
func idOf(parts ...string) string {
	var name []byte
	for _, part := range parts {
		name = fmt.Appendf(name, "%d:%s", len(part), part)
	}
	return uuid.NewSHA1(namespace, name).String()
}

// Transaction returns a Bundle as one line of JSON, recorded at now. For a note
// that was skipped and retracts nothing, it returns nil.
func Transaction(doc *medrelv1.Document, result *medrelv1.ExtractResponse, now time.Time) ([]byte, Omitted, error) {
	source := doc.GetSource()
	withdrawn := source.GetStatus() != medrelv1.NoteStatus_NOTE_STATUS_UNSPECIFIED
	name := cmp.Or(source.GetId(), doc.GetId())
	patient := strings.TrimSpace(source.GetPatient())
	switch {
	case result.GetSkipped() && !withdrawn && len(source.GetReplaces()) == 0:
		return nil, Omitted{}, nil
	case clean(patient) == "":
		return nil, Omitted{}, fault.InvalidRequest.Errorf("FHIR output needs the document's patient: give it with --patient, or as source.patient")
	case result.GetRelatesMentions():
		return nil, Omitted{}, fault.InvalidRequest.Errorf("FHIR output states adverse events, which a temporal model does not find: use another format")
	case name == "" && withdrawn:
		return nil, Omitted{}, fault.InvalidRequest.Errorf("the withdrawn note has no id, so its findings cannot be retracted")
	case name == "":
		name = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(doc.GetText())))
	}
	t := &transaction{source: source, name: name, note: idOf(source.GetSystem(), patient, name), result: result}
	for _, replaced := range source.GetReplaces() {
		if replaced != name {
			t.retract(idOf(source.GetSystem(), patient, replaced))
		}
	}
	if withdrawn {
		t.retract(t.note)
	} else if !result.GetSkipped() {
		t.state(now)
	}
	if len(t.entries) == 0 {
		return nil, Omitted{}, nil
	}
	line, err := json.Marshal(bundle{"Bundle", "transaction", t.entries})
	return line, t.omitted, err
}

type transaction struct {
	source *medrelv1.Source
	// name is the note's id in its own system; note, the tag on all its findings.
	name, note string
	result     *medrelv1.ExtractResponse
	entries    []entry
	omitted    Omitted
}

func tagged(system, code string) string { return "_tag=" + system + "%7C" + code }

func (t *transaction) delete(url string) {
	t.entries = append(t.entries, entry{Request: request{"DELETE", url}})
}

func put(kind, id string, resource any) entry {
	return entry{FullURL: "urn:uuid:" + id, Resource: resource, Request: request{"PUT", kind + "/" + id}}
}

// retract deletes what any model found in a note.
func (t *transaction) retract(note string) {
	t.delete("Provenance?" + tagged(noteSystem, note))
	t.delete("AdverseEvent?" + tagged(noteSystem, note))
}

// state puts the findings in the place of those that this model made in the note before.
func (t *transaction) state(now time.Time) {
	model := idOf(t.result.GetModel())
	tags := meta{[]coding{unconfirmed, {System: noteSystem, Code: t.note}, {modelSystem, model, clean(t.result.GetModel())}}}
	date := dateTime(t.source.GetDate())
	if date == "" && t.source.GetDate() != "" {
		t.omitted.Dates++
	}
	var (
		puts    []entry
		targets []Reference
		stale   strings.Builder
		seen    = map[string]bool{}
	)
	stale.WriteString("AdverseEvent?" + tagged(noteSystem, t.note) + "&" + tagged(modelSystem, model))
	for _, relation := range t.result.GetRelations() {
		if relation.GetType() != inducedLabel {
			t.omitted.Relations++
			continue
		}
		// A result has these at a threshold of 0.
		if decision.RulesOut(relation.GetAssertion()) {
			t.omitted.RuledOut++
			continue
		}
		if event := t.adverseEvent(relation); !seen[event.ID] {
			event.Meta, event.RecordedDate, seen[event.ID] = tags, date, true
			puts, targets = append(puts, put("AdverseEvent", event.ID, event)), append(targets, Reference{Reference: "urn:uuid:" + event.ID})
			stale.WriteString("&_id:not=" + event.ID) // a transaction may not both delete and write one resource
		}
	}
	id := idOf(t.note, model)
	if targets == nil {
		t.delete("Provenance/" + id)
	} else {
		puts = append(puts, put("Provenance", id, t.provenance(id, tags, targets, now)))
	}
	t.delete(stale.String())
	t.entries = append(t.entries, puts...)
}

func (t *transaction) adverseEvent(relation *medrelv1.Relation) *adverseEvent {
	chemical, disease := t.result.GetEntities()[relation.GetHead()], t.result.GetEntities()[relation.GetTail()]
	key := func(e *medrelv1.Entity) string { return cmp.Or(e.GetConceptId(), "name:"+strings.ToLower(e.GetName())) }
	details := []extension{{URL: base + "StructureDefinition/probability", Decimal: new(relation.GetProbability())}}
	for _, e := range relation.GetEvidence() {
		span := []extension{{URL: "start", Integer: new(e.GetStart())}, {URL: "end", Integer: new(e.GetEnd())}}
		if text := clean(e.GetText()); text != "" {
			span = append(span, extension{URL: "text", String: text})
		}
		details = append(details, extension{URL: base + "StructureDefinition/evidence", Extension: span})
	}
	assessments := []causality{{concept{[]coding{unconfirmed}, "Unconfirmed machine finding"}}}
	if relation.GetAssertion() == medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED {
		assessments = append(assessments, causality{concept{[]coding{possible}, "The note only suspects this cause"}})
	}
	return &adverseEvent{
		ResourceType: "AdverseEvent", ID: idOf(t.note, key(chemical), key(disease)),
		Contained: []substance{{"Substance", "substance", conceptOf(chemical)}}, Extension: details,
		Actuality: "actual", Event: conceptOf(disease),
		Subject: referenceTo("Patient", t.source.GetPatient()), Encounter: referenceTo("Encounter", t.source.GetEncounter()),
		SuspectEntity: []suspectEntity{{
			Instance:  Reference{Reference: "#substance", Display: clean(chemical.GetName())},
			Causality: assessments,
		}},
	}
}

func conceptOf(e *medrelv1.Entity) concept {
	named := concept{Text: cmp.Or(clean(e.GetName()), "unnamed")}
	if meshID.MatchString(e.GetConceptId()) {
		named.Coding = []coding{{System: meshSystem, Code: e.GetConceptId()}}
	}
	return named
}

func (t *transaction) provenance(id string, tags meta, targets []Reference, now time.Time) *provenance {
	note := referenceTo("", t.name)
	if !strings.HasPrefix(t.name, "DocumentReference/") && !strings.HasPrefix(t.name, "DiagnosticReport/") {
		note = &Reference{Identifier: Identifier{Value: clean(t.name)}}
		if system := clean(t.source.GetSystem()); system != "" {
			note.Identifier.Assigner = &Reference{Display: system}
		}
	}
	if version := t.source.GetVersion(); note.Reference != "" && plainID.MatchString(version) {
		note.Reference += "/_history/" + version
	} else if clean(version) != "" {
		note.Display = "version " + clean(version)
	}
	return &provenance{
		ResourceType: "Provenance", ID: id, Meta: tags, Target: targets, Recorded: now.UTC().Format(time.RFC3339),
		Agent: []agent{{
			Type: concept{Coding: []coding{{System: "http://terminology.hl7.org/CodeSystem/provenance-participant-type", Code: "assembler"}}},
			Who: Reference{
				Type: "Device", Identifier: Identifier{System: base + "model-version", Value: t.result.GetModelVersion()},
				Display: clean("medrel, model " + t.result.GetModel()),
			},
		}},
		Entity: []origin{{"source", note}},
	}
}

// dateTime returns as much of an ISO 8601 time as FHIR takes: without a zone, only its day.
func dateTime(written string) string {
	if at, err := time.Parse(time.RFC3339, written); err == nil {
		return at.Format(time.RFC3339)
	}
	day, _, _ := strings.Cut(strings.Replace(written, " ", "T", 1), "T")
	for _, layout := range []string{time.DateOnly, "2006-01", "2006"} {
		if _, err := time.Parse(layout, day); err == nil {
			return day
		}
	}
	return ""
}
