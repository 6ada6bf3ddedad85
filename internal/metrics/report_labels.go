package metrics

import (
	"cmp"
	"fmt"
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// widestMatrix is the most labels that are shown as a grid; more are shown as a list of cells.
const widestMatrix = 12

// WriteLabels writes a row for each label, then the confusion matrix.
func WriteLabels(w io.Writer, scores *medrelv1.ScoreLabelsResponse) error {
	var (
		rows   []Named
		labels []string
	)
	for _, l := range scores.GetLabels() {
		rows, labels = append(rows, Named{l.GetLabel(), l.GetScore()}), append(labels, l.GetLabel())
	}
	if err := WriteTable(w, append(rows, Named{"all (micro)", scores.GetMicro()})); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "macro F1 %.4f\n\n%s", scores.GetMacroF1(), matrix(labels, scores.GetConfusion()))
	return err
}

func matrix(labels []string, cells []*medrelv1.ConfusionCell) (t Table) {
	shown := func(label string) string { return cmp.Or(label, "(none)") }
	if len(labels) > widestMatrix {
		t.Add("gold", "predicted", "count")
		for _, cell := range cells {
			t.Add(shown(cell.GetGold()), shown(cell.GetPredicted()), cell.GetCount())
		}
		return t
	}
	confusion, heading := Confusion{}, []any{`gold \ predicted`}
	confusion.Add(cells)
	labels = append(labels, "")
	for _, label := range labels {
		heading = append(heading, shown(label))
	}
	t.Add(heading...)
	for _, gold := range labels {
		row := []any{shown(gold)}
		for _, predicted := range labels {
			row = append(row, confusion[Cell{gold, predicted}])
		}
		t.Add(row...)
	}
	return t
}

// LabelFields returns the scores as they appear in JSON, with the micro-average at the top.
func LabelFields(scores *medrelv1.ScoreLabelsResponse) map[string]any {
	labels, confusion := map[string]any{}, []any{}
	for _, l := range scores.GetLabels() {
		labels[l.GetLabel()] = Fields(l.GetScore())
	}
	for _, cell := range scores.GetConfusion() {
		confusion = append(confusion, map[string]any{"gold": cell.GetGold(), "predicted": cell.GetPredicted(), "count": cell.GetCount()})
	}
	fields := Fields(scores.GetMicro())
	fields["macroF1"], fields["labels"], fields["confusion"] = scores.GetMacroF1(), labels, confusion
	return fields
}
