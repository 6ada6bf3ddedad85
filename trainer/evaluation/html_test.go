package evaluation_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/trainer/evaluation"
)

// render returns the text of each element of a page, by the element's name.
func render(t *testing.T, name string, a *evaluation.Analysis) map[string][]string {
	t.Helper()
	pass := evaluation.Pass{Evaluation: &client.Evaluation{Scores: []metrics.Named{{Name: name, Score: metrics.FromCounts(1, 2, 3)}}}, Analysis: a}
	model := &medrelv1.Model{Name: name, Manifest: &medrelv1.Manifest{Family: name, Thresholds: map[string]float32{name: 0.5}}}
	var page strings.Builder
	require.NoError(t, (&evaluation.Report{Model: model, Passes: []evaluation.Pass{pass}}).WriteHTML(&page))
	assert.NotRegexp(t, `NaN|ZgotmplZ|://|url\(`, page.String())
	root, err := html.Parse(strings.NewReader(page.String()))
	require.NoError(t, err)
	texts := map[string][]string{}
	for node := range root.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		var text strings.Builder
		for inner := range node.Descendants() {
			if inner.Type == html.TextNode {
				text.WriteString(inner.Data)
			}
		}
		texts[node.Data] = append(texts[node.Data], text.String())
	}
	return texts
}

func TestTheCorpusStaysTextInThePage(t *testing.T) {
	const markup = `</title></blockquote><script>alert("x")</script><img src=x onerror='y'>&amp;`
	text := "😀 " + markup + " caused <i>rash"
	e := newExample(text, markup, "<i>rash")
	e.Document.Id = markup
	e.answer(1, 0.9, 0)
	page := render(t, markup, analyse(t, cid, true, e.Result))
	for _, element := range []string{"script", "img", "i"} {
		assert.Empty(t, page[element])
	}
	assert.Equal(t, []string{text}, page["blockquote"])
	assert.Equal(t, []string{markup, "<i>rash", markup, "<i>rash"}, page["mark"])
	assert.Equal(t, []string{"Evaluation of " + markup}, page["h1"])
}

func TestEachMistakeIsShownUnderItsKind(t *testing.T) {
	e := mixed()
	e.state("Lithium", "gout")
	a := analyse(t, cid, true, e.Result)
	got := map[string]string{}
	for _, kind := range a.Mistakes() {
		require.Len(t, kind.Worst, 1)
		got[kind.Title] = kind.Worst[0].Tail.ID + ":" + kind.Worst[0].Cause
	}
	assert.Equal(t, map[string]string{
		"Reported wrongly": "fever:", "Missed": "thirst:", "Held back wrongly": "gout:denied", "Never scored": "unmentioned:the tail was not found or not linked",
	}, got)
	const first, second = "Lithium caused tremor and thirst, not gout.", "Later came acne and fever."
	assert.Equal(t, []string{first, second, first, first, first}, render(t, "m", a)["blockquote"])
}

func TestALongSentenceIsCutBetweenItsMentions(t *testing.T) {
	e := newExample("Lithium"+strings.Repeat(" and", 150)+" tremor", "Lithium", "tremor")
	e.answer(1, 0.9, 0)
	assert.Regexp(t, `^Lithium.{150} \[…\] .{150}tremor$`, strings.Join(render(t, "m", analyse(t, cid, true, e.Result))["blockquote"], "|"))
}

func TestTheCurveLeavesOutWhatNoThresholdReports(t *testing.T) {
	curve := analyse(t, cid, true, mixed().Result).Curve()
	assert.Equal(t, []evaluation.Point{{0.25, 1}, {0.5, 1}, {0.5, 2.0 / 3}, {0.75, 0.75}}, curve.Points)
	assert.InDelta(t, (1+1+0.75)/4, curve.AveragePrecision, 1e-9)
}

func TestAPageWithNothingToDraw(t *testing.T) {
	empty := client.Result{Document: &medrelv1.Document{Relations: []*medrelv1.ConceptRelation{{Type: "CID", HeadId: "C", TailId: "D"}}}}
	assert.Contains(t, render(t, "m", analyse(t, cid, true, empty))["span"], "neither was found and linked")
	links := render(t, "m", nil)
	assert.Empty(t, links["svg"])
	assert.Contains(t, links["td"], "0.286")
}
