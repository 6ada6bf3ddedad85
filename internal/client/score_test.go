package client

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/limits"
)

func TestABatchHoldsAllThereIsOfItsDocuments(t *testing.T) {
	large := strings.Repeat("x", limits.RequestBytes/8)
	gold := []*medrelv1.Document{{Id: "a"}, {Id: "b", Text: large}, {Id: "c"}, {Id: "a"}}
	predicted := []*medrelv1.Document{{Id: "d"}, {Id: "c"}, {Id: "b"}}
	var got []string
	for gold, predicted := range batches(gold, predicted) {
		for _, set := range [][]*medrelv1.Document{gold, predicted} {
			var ids strings.Builder
			for _, doc := range set {
				ids.WriteString(doc.GetId())
			}
			got = append(got, ids.String())
		}
	}
	assert.Equal(t, []string{"aab", "b", "c", "cd"}, got)
}

func TestAnnotationsHoldNoWords(t *testing.T) {
	kept := Annotations(&medrelv1.Document{Text: "fever +", Mentions: []*medrelv1.Mention{
		{Text: "fever", Parts: []string{"fever"}, Attributes: map[string]string{"event": "fever", "note": "fever"}}, {Text: "+"},
	}})
	assert.NotContains(t, kept.String(), "fever")
	assert.Contains(t, kept.GetMentions()[0].GetAttributes(), "event")
	assert.Equal(t, "+", kept.GetMentions()[1].GetText())
}
