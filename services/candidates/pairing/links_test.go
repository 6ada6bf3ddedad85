package pairing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/pairing"
)

func timeTask(neighbours int32) *medrelv1.Task {
	return &medrelv1.Task{
		EntityTypes: []string{"EVENT", "TIMEX3"}, Relations: []*medrelv1.RelationType{{Label: "BEFORE"}},
		RelatesMentions: true, Temporal: true, Neighbours: neighbours, MaxDistance: 50,
	}
}

// summary is a discharge summary with an admission date and events E0, E1 and so on. Each character is a piece.
func summary(events int) *medrelv1.GenerateRequest {
	doc := &medrelv1.Document{Text: "Admission Date :\n2030-01-02\n", Mentions: []*medrelv1.Mention{{Id: "T", Start: 17, End: 27, Type: "Date"}}}
	for i := range events {
		start := int32(len(doc.GetText()) + 6*i)
		doc.Mentions = append(doc.Mentions, &medrelv1.Mention{Id: fmt.Sprint("E", i), Start: start, End: start + 5, Type: "event"})
	}
	doc.Text += strings.Repeat("fever ", events)
	req := &medrelv1.GenerateRequest{Document: doc, Sentences: []*medrelv1.Span{{End: int32(len(doc.GetText()))}}}
	for i := range doc.GetText() {
		req.PieceStarts = append(req.PieceStarts, int32(i))
	}
	return req
}

func TestLinkCandidatesGrowInStepWithTheText(t *testing.T) {
	for _, events := range []int{10, 1000} {
		got, err := pairing.Generate(timeTask(2), nil, summary(events))
		require.NoError(t, err)
		assert.Equal(t, "2030-01-02", got.GetEntities()[0].GetTime())
		// In both orders: each event with its two neighbours, and with the admission.
		require.Len(t, got.GetCandidates(), 2*(events-1+events-2+events))
		for _, c := range got.GetCandidates() {
			require.Equal(t, c.GetHead() == 0 || c.GetTail() == 0, c.GetSectionTime())
			require.Equal(t, c.GetSectionTime(), c.GetReadAround() > 0)
			require.Len(t, c.GetFeatures(), len(pairing.FeaturesOf(timeTask(2))))
		}
	}
}

func TestGivenPairs(t *testing.T) {
	req := summary(30)
	_, err := pairing.Generate(timeTask(0), nil, req)
	require.ErrorContains(t, err, "--pairs given")
	req.GivenPairs = true
	_, err = pairing.Generate(timeTask(0), nil, req)
	require.ErrorContains(t, err, "none of the document's 0 links")

	req.Document.Links = []*medrelv1.Link{
		{FromId: "E29", ToId: "E0"},
		{FromId: "E1", ToId: "E2", Type: "after"},
		{FromId: "E1", ToId: "Discharge"},
		{FromId: "E3", ToId: "E4", Type: "MODIFY"},
	}
	got, err := pairing.Generate(timeTask(0), nil, req)
	require.NoError(t, err)
	require.Len(t, got.GetCandidates(), 2)
	assert.EqualValues(t, 2, got.GetUnpairedLinks())
	near, far := got.GetCandidates()[0], got.GetCandidates()[1]
	assert.Nil(t, near.ReadAround)
	assert.Equal(t, []int32{30, 1, 30}, []int32{far.GetHead(), far.GetTail(), far.GetReadAround()})
}

func TestFoundPartsOfADateAreOneTime(t *testing.T) {
	req := summary(1)
	req.Document.Text = "Seen 12 March 2021 with fever......"[:len(req.GetDocument().GetText())]
	for probability, want := range map[*float32][]string{new(float32(0.9)): {"2021-03-12", ""}, nil: {"", "2021-03", ""}} {
		req.Document.Mentions = []*medrelv1.Mention{
			{Start: 5, End: 7, Type: "EVENT", Probability: probability},
			{Start: 8, End: 18, Type: "TIMEX3", Probability: probability},
			{Start: 24, End: 29, Type: "EVENT", Probability: probability},
		}
		got, err := pairing.Generate(timeTask(2), nil, req)
		require.NoError(t, err)
		var times []string
		for _, e := range got.GetEntities() {
			times = append(times, e.GetTime())
		}
		assert.Equal(t, want, times)
	}
}

func TestADiscontinuousMentionKeepsItsFragments(t *testing.T) {
	req := summary(1)
	req.Document.Mentions[0].Fragments = []*medrelv1.Span{{Start: 17, End: 21}, {Start: 25, End: 27}}
	got, err := pairing.Generate(timeTask(2), nil, req)
	require.NoError(t, err)
	assert.Len(t, got.GetMentions()[0].GetFragments(), 2)

	req.Document.Mentions[0].Fragments[1].End = 99
	_, err = pairing.Generate(timeTask(2), nil, req)
	assert.ErrorContains(t, err, "fragment outside")
}
