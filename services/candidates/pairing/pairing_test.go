package pairing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/services/candidates/lexicon"
	"github.com/medrel/medrel/services/candidates/pairing"
)

func entities(response *medrelv1.GenerateResponse) []string {
	var all []string
	for _, e := range response.GetEntities() {
		all = append(all, fmt.Sprintf("%s/%s/%s%v", e.GetType(), e.GetConceptId(), e.GetName(), e.GetMentions()))
	}
	return all
}

func TestGrouping(t *testing.T) {
	req := marked("💊 {chemical=MESH:C1 Lithium} gave {D=R|-1|H renal, x and hepatic failure}, {D=-1 foot drop} ({D FD}) and {D Foot-drops}. " +
		"{C=C1 Li} and {gene=C1 BRCA1} in {D=R uraemia}.")
	req.Document.Mentions[1].Parts = []string{"renal failure|x failure|hepatic failure"}
	got := generate(t, req)
	assert.Equal(t, []string{
		"Chemical/C1/Lithium[0 5]", "Disease/H/hepatic failure[1]", "Disease/R/renal failure[1 7]", "Disease//foot drop[2 3 4]", "gene/C1/BRCA1[6]",
	}, entities(got))
	assert.Len(t, got.GetCandidates(), 3)
	assert.Equal(t, "Lithium", got.GetMentions()[0].GetText())
}

func TestDuplicatesMerge(t *testing.T) {
	req := marked("{D=B rash}")
	req.Document.Mentions = append(req.Document.Mentions,
		&medrelv1.Mention{End: 4, Type: "DISEASE", ConceptIds: []string{"A"}, Assertion: medrelv1.Assertion_ASSERTION_NEGATED})
	got := generate(t, req).GetMentions()
	require.Len(t, got, 1)
	assert.Equal(t, []string{"A", "B"}, got[0].GetConceptIds())
	assert.Equal(t, medrelv1.Assertion_ASSERTION_NEGATED, got[0].GetAssertion())
}

func TestLinking(t *testing.T) {
	lex := lexicon.Learn([]*medrelv1.Document{
		marked("{D=SCL multiple sclerosis} {D=SCL MS} {D=STE mitral stenosis} {D=AMI acute myocardial infarction} {C=CYS cysteine}").GetDocument(),
	})
	for source, want := range map[string]string{
		"{D MS}":                                   "SCL",
		"{D=GIVEN MS}":                             "GIVEN",
		"{D mitral stenosis} ({D MS}). {D MS}":     "STE",
		"mitral stenosis (MS). {D MS}":             "STE",
		"{D=GIVEN motion sickness} ({D MS})":       "GIVEN",
		"{D motion sickness} ({D MS})":             "",
		"N-acetyl {C cysteine} ({C NAC})":          "",
		"myocardial infarction (MI). {D acute MI}": "AMI",
	} {
		req := marked(source)
		req.Link = true
		got, err := pairing.Generate(cdr(), lex, req)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(got.GetMentions()[len(got.GetMentions())-1].GetConceptIds(), "|"), source)
	}
	got, err := pairing.Generate(cdr(), lex, marked("{D MS}"))
	require.NoError(t, err)
	assert.Empty(t, got.GetMentions()[0].GetConceptIds(), "linking was not asked for")
}

func TestNoMentionsGiveNothing(t *testing.T) {
	for _, req := range []*medrelv1.GenerateRequest{nil, marked(""), marked("All is well.")} {
		assert.Empty(t, generate(t, req).String())
	}
}

func TestBadRequestsAreRefusedWithoutQuotingText(t *testing.T) {
	type req = *medrelv1.GenerateRequest
	second := func(r req) *medrelv1.Mention { return r.GetDocument().GetMentions()[1] }
	for _, c := range []struct {
		reason fault.Reason
		says   string
		spoil  func(req)
	}{
		{fault.InvalidMention, "mention 1 (offsets 8 to 99, in a text of 15 characters) lies outside", func(r req) { second(r).End = 99 }},
		{fault.InvalidMention, "code points", func(r req) { second(r).Start = -1 }},
		{fault.InvalidMention, "does not end after", func(r req) { second(r).End = 8 }},
		{fault.InvalidMention, "does not end after", func(r req) { r.Document.Mentions[1] = nil }},
		{fault.InvalidMention, "differs", func(r req) { second(r).Text = "secrets" }},
		{fault.InvalidMention, "white space", func(r req) { second(r).Start, second(r).End = 7, 8 }},
		{fault.InvalidMention, "no type", func(r req) { second(r).Type = "" }},
		{fault.InvalidMention, "(Chemical, Disease)", func(r req) { r.Document.Mentions[0].Type, second(r).Type = "Drug", "secret" }},
		{fault.InvalidRequest, "title_end", func(r req) { r.Document.TitleEnd = 16 }},
		{fault.InvalidRequest, "no sentences", func(r req) { r.Sentences = nil }},
		{fault.InvalidRequest, "no word pieces", func(r req) { r.PieceStarts = nil }},
		{fault.InvalidRequest, "sentence 1", func(r req) { r.Sentences[1] = nil }},
		{fault.InvalidRequest, "sentence 1", func(r req) { r.Sentences[1].End = 16 }},
		{fault.InvalidRequest, "word piece 1", func(r req) { slices.Reverse(r.GetPieceStarts()) }},
		{fault.InvalidRequest, "word piece 1", func(r req) { r.PieceStarts[1] = 15 }},
		{fault.LimitExceeded, "50001 mentions", func(r req) { r.Document.Mentions = make([]*medrelv1.Mention, limits.Mentions+1) }},
		{fault.LimitExceeded, "1000001 characters", func(r req) { r.Document.Text = strings.Repeat("x", limits.Characters+1) }},
		{fault.LimitExceeded, "whole passages", func(r req) {
			r.Document.Text = strings.Repeat("x", limits.Characters)
			r.Document.Mentions = slices.Repeat([]*medrelv1.Mention{{End: limits.Characters, Type: "Disease"}}, 5)
		}},
	} {
		r := marked("{C secret}. {D secret}.")
		c.spoil(r)
		_, err := pairing.Generate(cdr(), nil, r)
		require.ErrorIs(t, err, c.reason, c.says)
		require.ErrorContains(t, err, c.says)
		assert.NotContains(t, err.Error(), "secret")
	}
}

// dense has a mention in every word, of a chemical and a disease in turn.
func dense(words int) *medrelv1.GenerateRequest {
	doc := &medrelv1.Document{Text: strings.Repeat("x ", words)}
	for i := range int32(words) {
		doc.Mentions = append(doc.Mentions, &medrelv1.Mention{Start: 2 * i, End: 2*i + 1, Type: cdr().GetEntityTypes()[i%2]})
	}
	return request(doc)
}

func TestOnlyPairsWithinTheDistanceCountTowardsTheLimit(t *testing.T) {
	_, err := pairing.Generate(cdr(), nil, dense(6000))
	require.ErrorIs(t, err, fault.LimitExceeded)
	require.ErrorContains(t, err, "pairs of mentions")

	near := cdr()
	near.MaxDistance = 1
	got, err := pairing.Generate(near, nil, dense(6000))
	require.NoError(t, err)
	assert.Len(t, got.GetCandidates()[0].GetHeadMentions(), 5999)
}

func TestBioREDsTypesAreTheTasks(t *testing.T) {
	req := marked("{C Lithium} gave {D tremor}.")
	req.Document.Mentions[0].Type, req.Document.Mentions[1].Type = "ChemicalEntity", "DiseaseOrPhenotypicFeature"
	assert.Len(t, generate(t, req).GetCandidates(), 1)
}

func TestAFoundEmojiIsNoMention(t *testing.T) {
	req := marked("{C 😀} {C Lithium} gave {D tremor}.")
	assert.Len(t, generate(t, req).GetMentions(), 3, "given ones stay")
	req.Link = true
	for _, m := range req.GetDocument().GetMentions() {
		m.Probability = new(float32(0.7))
	}
	found, err := pairing.Generate(cdr(), lexicon.Learn(nil), req)
	require.NoError(t, err)
	assert.Len(t, found.GetMentions(), 2)
}
