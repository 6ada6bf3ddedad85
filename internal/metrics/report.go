package metrics

import (
	"fmt"
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Named is a score and what it measures.
type Named struct {
	Name  string
	Score *medrelv1.Score
}

// WriteTable writes a row for each score.
func WriteTable(w io.Writer, scores []Named) error {
	t := Table{{"", "precision", "recall", "F1", "TP", "FP", "FN"}}
	for _, row := range scores {
		s := row.Score
		t.Add(row.Name, s.GetPrecision(), s.GetRecall(), s.GetF1(), s.GetTruePositives(), s.GetFalsePositives(), s.GetFalseNegatives())
	}
	_, err := fmt.Fprint(w, t)
	return err
}

// Fields returns a score as it appears in JSON.
func Fields(s *medrelv1.Score) map[string]any {
	return map[string]any{
		"precision": s.GetPrecision(), "recall": s.GetRecall(), "f1": s.GetF1(),
		"truePositives": s.GetTruePositives(), "falsePositives": s.GetFalsePositives(), "falseNegatives": s.GetFalseNegatives(),
	}
}
