package fhir_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats/fhir"
)

// findings says that lithium caused each disease.
func findings(diseases ...string) *medrelv1.ExtractResponse {
	result := &medrelv1.ExtractResponse{Model: "cdr", ModelVersion: "4f2a", Entities: []*medrelv1.Entity{{Name: "lithium", ConceptId: "D008094"}}}
	for i, name := range diseases {
		result.Entities = append(result.Entities, &medrelv1.Entity{Name: name})
		result.Relations = append(result.Relations, &medrelv1.Relation{
			Type: "CID", Tail: int32(i + 1), Probability: 0.75, Evidence: []*medrelv1.Evidence{{End: 9, Text: "lithium\x1b\n" + name}},
		})
	}
	return result
}

func transaction(t *testing.T, source *medrelv1.Source, result *medrelv1.ExtractResponse) []byte {
	t.Helper()
	line, _, err := fhir.Transaction(&medrelv1.Document{Id: "n", Source: source}, result, time.Now())
	require.NoError(t, err)
	return line
}

type resource struct {
	ID   string
	Meta struct {
		Tag []struct{ System, Code string }
	}
	Subject struct{ Reference string }
	Event   struct{ Text string }
}

// store follows R4's rules for a transaction of PUTs and conditional DELETEs.
type store map[string]resource

// send returns "patient event" for each AdverseEvent that is then stored.
func (s store) send(t *testing.T, line []byte) (held []string) {
	t.Helper()
	var bundle struct {
		Entry []struct {
			Resource resource
			Request  struct{ Method, URL string }
		}
	}
	require.NoError(t, json.Unmarshal(line, &bundle))
	deleted := map[string]bool{}
	for _, entry := range bundle.Entry {
		if entry.Request.Method == http.MethodPut {
			require.False(t, deleted[entry.Request.URL], "a resource is both deleted and written")
			s[entry.Request.URL] = entry.Resource
			continue
		}
		target, err := url.Parse(entry.Request.URL)
		require.NoError(t, err)
		for path, r := range s {
			tags := target.Query()["_tag"]
			for _, tag := range r.Meta.Tag {
				tags = slices.DeleteFunc(tags, func(wanted string) bool { return wanted == tag.System+"|"+tag.Code })
			}
			if strings.HasPrefix(path, target.Path) && len(tags) == 0 && !slices.Contains(target.Query()["_id:not"], r.ID) {
				deleted[path] = true
				delete(s, path)
			}
		}
	}
	for path, r := range s {
		if strings.HasPrefix(path, "AdverseEvent/") {
			held = append(held, r.Subject.Reference+" "+r.Event.Text)
		}
	}
	slices.Sort(held)
	return held
}

func TestAServerEndsWithEachNotesCurrentFindings(t *testing.T) {
	server, one, two := store{}, &medrelv1.Source{Patient: "Patient/1"}, &medrelv1.Source{Patient: "Patient/2"}
	for range 2 {
		assert.Equal(t, []string{"Patient/1 rash", "Patient/1 tremor"}, server.send(t, transaction(t, one, findings("rash", "tremor", "Rash"))))
		assert.Len(t, server, 3)
	}
	assert.Len(t, server.send(t, transaction(t, two, findings("rash"))), 3, "another patient's note of the same id")

	other := findings()
	other.Model = "herbs"
	assert.Len(t, server.send(t, transaction(t, one, other)), 3, "another model found nothing")
	assert.Len(t, server.send(t, transaction(t, &medrelv1.Source{Patient: "Patient/1", System: "lab"}, findings())), 3, "another system's note")

	assert.Equal(t, []string{"Patient/1 tremor", "Patient/2 rash"}, server.send(t, transaction(t, one, findings("tremor"))), "amended")
	replacement := &medrelv1.Source{Patient: "Patient/1", Id: "m", Replaces: []string{"n"}}
	assert.Equal(t, []string{"Patient/1 fever", "Patient/2 rash"}, server.send(t, transaction(t, replacement, findings("fever"))), "replaced")
	two.Status = medrelv1.NoteStatus_NOTE_STATUS_ENTERED_IN_ERROR
	assert.Equal(t, []string{"Patient/1 fever"}, server.send(t, transaction(t, two, &medrelv1.ExtractResponse{Skipped: true})), "withdrawn")
	server.send(t, transaction(t, replacement, findings()))
	assert.Empty(t, server)
}

func TestAnUnreadNoteRetractsNothing(t *testing.T) {
	assert.Nil(t, transaction(t, &medrelv1.Source{Patient: "Patient/1"}, &medrelv1.ExtractResponse{Skipped: true}))
}

func TestAPatientIsNeeded(t *testing.T) {
	_, _, err := fhir.Transaction(&medrelv1.Document{Id: "n"}, findings("rash"), time.Now())
	require.ErrorIs(t, err, fault.InvalidRequest)
	assert.Contains(t, string(transaction(t, &medrelv1.Source{Patient: "7"}, findings("rash"))), `"subject":{"type":"Patient","identifier":{"value":"7"}}`)
}

func TestOnlyInducedDiseasesAreAdverseEvents(t *testing.T) {
	result := findings("mania")
	result.Relations[0].Type = "treats"
	line, omitted, err := fhir.Transaction(&medrelv1.Document{Source: &medrelv1.Source{Patient: "7", Date: "01/02/2030"}}, result, time.Now())
	require.NoError(t, err)
	assert.NotContains(t, string(line), "PUT")
	assert.Equal(t, fhir.Omitted{Relations: 1, Dates: 1}, omitted)
}

func TestOnlyASuspectedCauseIsAssessedAsPossible(t *testing.T) {
	source, result := &medrelv1.Source{Patient: "Patient/7"}, findings("tremor", "thirst")
	result.Relations, result.HeldBack = result.GetRelations()[:1], result.GetRelations()[1:]
	assert.NotContains(t, string(transaction(t, source, result)), "Possible")
	assert.NotContains(t, string(transaction(t, source, result)), "thirst")
	result.Relations[0].Assertion = medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED
	assert.Contains(t, string(transaction(t, source, result)), `adverse-event-causality-assess","code":"Possible"`)
}

func TestARuledOutPairIsNoAdverseEvent(t *testing.T) {
	for _, name := range []string{"DENIED", "NEGATED", "HYPOTHETICAL", "SOMEONE_ELSE", "INDICATION", "LISTED"} {
		result := findings("tremor", "thirst")
		result.Relations[1].Assertion = medrelv1.RelationAssertion(medrelv1.RelationAssertion_value["RELATION_ASSERTION_"+name])
		line, omitted, err := fhir.Transaction(&medrelv1.Document{Id: "n", Source: &medrelv1.Source{Patient: "7"}}, result, time.Now())
		require.NoError(t, err)
		assert.Contains(t, string(line), "tremor", name)
		assert.NotContains(t, string(line), "thirst", name)
		assert.Equal(t, fhir.Omitted{RuledOut: 1}, omitted, name)
	}
}
