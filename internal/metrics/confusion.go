package metrics

import (
	"cmp"
	"maps"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Cell is a gold label and the one predicted in its place. "" stands for none.
type Cell struct{ Gold, Predicted string }

// Confusion counts how often each label was taken for each.
type Confusion map[Cell]int

// Add adds the cells of other documents.
func (c Confusion) Add(cells []*medrelv1.ConfusionCell) {
	for _, cell := range cells {
		c[Cell{cell.GetGold(), cell.GetPredicted()}] += int(cell.GetCount())
	}
}

// Scores returns each label's score, their averages and the cells.
func (c Confusion) Scores() *medrelv1.ScoreLabelsResponse {
	scores, counts := &medrelv1.ScoreLabelsResponse{}, map[string]*Counts{}
	for _, cell := range slices.SortedFunc(maps.Keys(c), func(a, b Cell) int {
		return cmp.Or(cmp.Compare(a.Gold, b.Gold), cmp.Compare(a.Predicted, b.Predicted))
	}) {
		scores.Confusion = append(scores.Confusion, &medrelv1.ConfusionCell{Gold: cell.Gold, Predicted: cell.Predicted, Count: int32(c[cell])})
		for _, label := range []string{cell.Gold, cell.Predicted} {
			counts[label] = cmp.Or(counts[label], &Counts{})
		}
		if cell.Gold == cell.Predicted {
			counts[cell.Gold].tp += c[cell]
		} else {
			counts[cell.Gold].fn += c[cell]
			counts[cell.Predicted].fp += c[cell]
		}
	}
	delete(counts, "")
	var all Counts
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		score := counts[label].Score()
		scores.Labels = append(scores.Labels, &medrelv1.LabelScore{Label: label, Score: score})
		scores.MacroF1 += score.GetF1() / float64(len(counts))
		all.AddScore(score)
	}
	scores.Micro = all.Score()
	return scores
}
