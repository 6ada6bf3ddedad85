package client

import (
	"cmp"
	"maps"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/task"
)

// fromTypesAlone scores the best rule that labels the model's candidates by their two
// entity types. It is fitted to the very corpus that it is scored on, so no such rule
// can do better. relations is the model's score, which says how many the corpus states.
func fromTypesAlone(t *medrelv1.Task, results []Result, relations *medrelv1.Score) metrics.Named {
	b := typesBaseline{}
	for _, result := range results {
		b.add(t, result.Document, result.Response)
	}
	return metrics.Named{Name: "baseline", Score: b.score(int(relations.GetTruePositives() + relations.GetFalseNegatives()))}
}

type typesBaseline map[typedLabel]guesses

type typedLabel struct{ label, headType, tailType string }

// guesses counts the pairs that a rule would give a label, and those that have it.
type guesses struct{ right, all int }

func (b typesBaseline) add(t *medrelv1.Task, gold *medrelv1.Document, response *medrelv1.ExtractResponse) {
	key := func(label, head, tail string) [3]string {
		if task.Swapped(t, label) == label {
			head, tail = min(head, tail), max(head, tail)
		}
		return [3]string{label, head, tail}
	}
	stated, seen := map[[3]string]bool{}, map[[3]string]bool{}
	for _, r := range gold.GetRelations() {
		stated[key(r.GetType(), r.GetHeadId(), r.GetTailId())] = true
	}
	for _, r := range slices.Concat(response.GetRelations(), response.GetHeldBack()) {
		head, tail := response.GetEntities()[r.GetHead()], response.GetEntities()[r.GetTail()]
		guess, rule := key(r.GetType(), head.GetConceptId(), tail.GetConceptId()), typedLabel{r.GetType(), head.GetType(), tail.GetType()}
		if seen[guess] || head.GetConceptId() == "" || tail.GetConceptId() == "" {
			continue
		}
		n := b[rule]
		if n.all++; stated[guess] {
			n.right++
		}
		b[rule], seen[guess] = n, true
	}
}

// score tries each number of the most precise rules, since the best set is one of those.
func (b typesBaseline) score(stated int) *medrelv1.Score {
	best := metrics.FromCounts(0, 0, stated)
	var sum guesses
	for _, n := range slices.SortedFunc(maps.Values(b), func(x, y guesses) int { return cmp.Compare(y.right*x.all, x.right*y.all) }) {
		sum = guesses{sum.right + n.right, sum.all + n.all}
		if score := metrics.FromCounts(sum.right, sum.all-sum.right, stated-sum.right); score.GetF1() >= best.GetF1() {
			best = score
		}
	}
	return best
}
