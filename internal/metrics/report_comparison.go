package metrics

import (
	"fmt"
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// WriteComparison writes the estimates of the measure named, and what they come to.
func WriteComparison(w io.Writer, measure string, c *medrelv1.CompareSystemsResponse) error {
	t := Table{{measure, "F1", "95% from", "to"}}
	add := func(name string, e *medrelv1.Estimate) { t.Add(name, e.GetValue(), e.GetLow(), e.GetHigh()) }
	add("A", c.GetA())
	add("B", c.GetB())
	add("B - A", c.GetDifference())
	verdict := "The difference may be chance"
	if c.GetSignificant() && c.GetDifference().GetValue() > 0 {
		verdict = "B beats A"
	} else if c.GetSignificant() {
		verdict = "A beats B"
	}
	_, err := fmt.Fprintf(w, "%s\n%s (p = %.2g, documents: %d).\n", t, verdict, c.GetPValue(), c.GetDocuments())
	return err
}

// ComparisonFields returns the comparison as it appears in JSON.
func ComparisonFields(measure string, c *medrelv1.CompareSystemsResponse) map[string]any {
	estimate := func(e *medrelv1.Estimate) map[string]any {
		return map[string]any{"value": e.GetValue(), "low": e.GetLow(), "high": e.GetHigh()}
	}
	return map[string]any{
		"measure": measure, "a": estimate(c.GetA()), "b": estimate(c.GetB()), "difference": estimate(c.GetDifference()),
		"pValue": c.GetPValue(), "significant": c.GetSignificant(), "documents": c.GetDocuments(),
	}
}
