package tlink_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
	"github.com/medrel/medrel/services/scorer/tlink"
)

// document reads links such as "a BEFORE b" and mentions such as "a EVENT 0 5", parted by commas.
func document(items string) []*medrelv1.Document {
	doc := &medrelv1.Document{Id: "d"}
	for item := range strings.SplitSeq(items, ",") {
		if f := strings.Fields(item); len(f) == 3 {
			doc.Links = append(doc.Links, &medrelv1.Link{Id: "R1", FromId: f[0], Type: f[1], ToId: f[2]})
		} else if len(f) > 3 {
			start, _ := strconv.Atoi(f[2])
			end, _ := strconv.Atoi(f[3])
			doc.Mentions = append(doc.Mentions, &medrelv1.Mention{Id: f[0], Type: f[1], Start: int32(start), End: int32(end), Text: strings.Join(f[4:], " ")})
		}
	}
	return []*medrelv1.Document{doc}
}

func hits(predicted, gold, precisionHits, recallHits int) metrics.Hits {
	return metrics.Hits{Predicted: predicted, Gold: gold, PrecisionHits: precisionHits, RecallHits: recallHits}
}

func options(metric, match string, labels ...string) *medrelv1.TlinkOptions {
	return &medrelv1.TlinkOptions{
		Metric: medrelv1.TlinkMetric(medrelv1.TlinkMetric_value["TLINK_METRIC_"+strings.ToUpper(metric)]),
		Match:  medrelv1.MentionMatch(medrelv1.MentionMatch_value["MENTION_MATCH_"+strings.ToUpper(match)]),
		Labels: labels,
	}
}

func score(t *testing.T, gold, predicted []*medrelv1.Document, options *medrelv1.TlinkOptions) *medrelv1.ScoreTlinkResponse {
	t.Helper()
	scores, err := tlink.Score(gold, predicted, options)
	require.NoError(t, err)
	return scores
}

func TestEachMetricCountsItsOwnLinks(t *testing.T) {
	gold := document("a BEFORE b, b SIMULTANEOUS c, c ended_by d, x MODIFY a")
	predicted := document("b AFTER a, b BEFORE d, a BEFORE d, d OVERLAP c, b BEFORE d")
	for _, c := range []struct {
		options *medrelv1.TlinkOptions
		want    metrics.Hits
	}{
		{options("tempeval", "id"), hits(3, 3, 2, 1)},
		{options("tempeval", "id", "before", "AFTER"), hits(2, 2, 2, 1)},
		{options("oo", "id"), hits(5, 3, 0, 0)},
		{options("oc", "id"), hits(5, 3, 4, 1)},
		{options("cc", "id"), hits(6, 6, 4, 4)},
		{options("cc", "id", "OVERLAP"), hits(1, 1, 0, 0)},
	} {
		assert.Equal(t, c.want, metrics.HitsOf(score(t, gold, predicted, c.options).GetOverall().GetLinks()), "%v", c.options)
	}
}

func TestLabelsAsWrittenAreMergedOnlyOnRequest(t *testing.T) {
	gold, predicted := document("a DURING b, b SIMULTANEOUS c, c BEFORE d"), document("a OVERLAP b, b OVERLAP c, c before d")
	oo := options("oo", "id")
	assert.Equal(t, hits(3, 3, 2, 2), metrics.HitsOf(score(t, gold, predicted, oo).GetOverall().GetLinks()))
	oo.Merge = true
	assert.Equal(t, hits(3, 3, 3, 3), metrics.HitsOf(score(t, gold, predicted, oo).GetOverall().GetLinks()))
}

func TestAContradictionCountsOnceAndImpliesNothing(t *testing.T) {
	got := score(t, document("c BEFORE a, b AFTER a"), document("a BEFORE b, b BEFORE c, c BEFORE a, c BEFORE a"), options("tempeval", "id"))
	assert.Equal(t, hits(3, 2, 2, 2), metrics.HitsOf(got.GetOverall().GetLinks()))
}

func TestSpansMatchAcrossAnnotationSchemes(t *testing.T) {
	gold := document("E1 Sign_symptom 0 5, E2 Date 10 15, E3 Medication 20 25, T9 Dosage 30 35, E1 BEFORE E2, E2 BEFORE E3, T9 MODIFY E3")
	// The predicted E3 is not the gold E3, although neither has a match.
	predicted := document("E2 EVENT 2 8, T1 TIMEX3 10 15, E3 EVENT 30 35, E2 BEFORE T1, T1 BEFORE E3")
	for _, metric := range []string{"tempeval", "oo", "oc"} {
		got := score(t, gold, predicted, options(metric, "span")).GetOverall()
		assert.Equal(t, hits(2, 2, 1, 1), metrics.HitsOf(got.GetLinks()), metric)
		assert.Equal(t, hits(2, 2, 1, 1), metrics.HitsOf(got.GetEvents()))
		assert.Equal(t, hits(2, 2, 0, 0), metrics.HitsOf(got.GetExactEvents()))
		assert.Equal(t, hits(1, 1, 1, 1), metrics.HitsOf(got.GetExactTimes()))
	}
}

func TestWhichSpansMatch(t *testing.T) {
	for predicted, want := range map[string]metrics.Hits{
		"p EVENT 5 11":               hits(1, 1, 1, 0),
		"p EVENT 5 12":               hits(1, 1, 1, 1),
		"p EVENT 10 11":              hits(1, 1, 1, 1),
		"p EVENT 14 20":              hits(1, 1, 0, 1),
		"p EVENT 15 20":              hits(1, 1, 0, 0),
		"p EVENT 10 15 +/-":          hits(1, 1, 0, 0),
		"p EVENT 10 15 发热":           hits(1, 1, 1, 1),
		"p TIMEX3 10 15":             hits(0, 1, 0, 0),
		"p EVENT 0 3, p EVENT 10 15": hits(1, 1, 0, 0),
	} {
		assert.Equal(t, want, metrics.HitsOf(score(t, document("g EVENT 10 15"), document(predicted), nil).GetOverall().GetEvents()), predicted)
	}
}

func TestClosureAgainstClosureCountsEveryPair(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		n := 2 + rng.IntN(200)
		var (
			links  [2]strings.Builder
			graphs [2]*temporal.Graph
			want   metrics.Hits
		)
		for side := range graphs {
			graphs[side] = temporal.NewGraph(n)
			for range 2 * n {
				a, b, r := rng.IntN(n), rng.IntN(n), temporal.Before+temporal.Relation(rng.IntN(3))
				graphs[side].Add(a, b, r)
				fmt.Fprintln(&links[side], a, r, b, ",")
			}
		}
		for a := range n {
			for b := range a {
				gold, predicted := graphs[0].Between(a, b), graphs[1].Between(a, b)
				if want = want.Plus(hits(min(1, int(predicted)), min(1, int(gold)), 0, 0)); gold == predicted && gold != temporal.Unknown {
					want = want.Plus(hits(0, 0, 1, 1))
				}
			}
		}
		got := score(t, document(links[0].String()), document(links[1].String()), options("cc", "id"))
		require.Equal(t, want, metrics.HitsOf(got.GetOverall().GetLinks()), "seed %d", seed)
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	one, other := document(""), []*medrelv1.Document{{Id: "e"}}
	piled := []*medrelv1.Document{{Id: "d", Mentions: slices.Repeat([]*medrelv1.Mention{{Type: "EVENT", End: 5}}, 1500)}}
	for cause, sets := range map[string][2][]*medrelv1.Document{
		`the gold set lacks document "e"`:         {one, other},
		`the predictions lack document "e"`:       {slices.Concat(one, other), one},
		`the gold set has document "d" twice`:     {slices.Concat(one, one), one},
		`the predictions have document "d" twice`: {one, slices.Concat(one, one)},
		`document "d": more than 2000000 pairs`:   {piled, piled},
	} {
		_, err := tlink.Score(sets[0], sets[1], nil)
		require.ErrorContains(t, err, cause)
	}
	_, err := tlink.Score(one, one, options("oo", "id", "DURING"))
	require.ErrorIs(t, err, fault.InvalidRequest)
}
