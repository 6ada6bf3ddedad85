package temporal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/temporal"
)

func TestLabelsMergeToThree(t *testing.T) {
	for want, labels := range map[string][]string{
		"BEFORE":  {"BEFORE", "Before_Overlap", "ended_by", "ENDS-ON"},
		"AFTER":   {"after", "BEGUN_BY", "BEGINS-ON"},
		"OVERLAP": {"OVERLAP", "SIMULTANEOUS", "DURING", "CONTAINS"},
		"UNKNOWN": {"", "MODIFY"},
	} {
		for _, label := range labels {
			assert.Equal(t, want, temporal.Merge(label).String(), label)
		}
	}
}

func TestKindsOfMentions(t *testing.T) {
	doc := &medrelv1.Document{
		Mentions: []*medrelv1.Mention{
			{Type: "EVENT"},
			{Type: "Sign_symptom", Attributes: map[string]string{"event": "E1"}},
			{Type: "History", Id: "linked"},
			{Type: "Date", Id: "date", Attributes: map[string]string{"event": "E2"}},
			{Type: "Dosage", Id: "dose"},
			{Type: "Age"},
		},
		Links: []*medrelv1.Link{
			{Type: "BEFORE", FromId: "linked", ToId: "date"}, {Type: "MODIFY", FromId: "dose", ToId: "linked"}, {Type: "AFTER", FromId: "date"},
		},
	}
	assert.Equal(t, []temporal.Kind{temporal.Event, temporal.Event, temporal.Event, temporal.Time, temporal.Other, temporal.Other}, temporal.Kinds(doc))
}
