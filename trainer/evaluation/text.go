package evaluation

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/medrel/medrel/internal/calibration"
	"github.com/medrel/medrel/internal/metrics"
)

// Title names where a pass's mentions came from.
func (p Pass) Title() string {
	if p.Given {
		return "Gold entities"
	}
	return "Raw text"
}

// Knowledge says what the model read besides the text, and whether that could give the answers away.
func (p Pass) Knowledge() string {
	switch {
	case p.KnowledgeVersion == "":
		return "none"
	case p.KeepArticles:
		return fmt.Sprintf("%.12s, with the corpus's own articles, so NOT leak-free", p.KnowledgeVersion)
	}
	return fmt.Sprintf("%.12s, without the corpus's own articles", p.KnowledgeVersion)
}

// Row is a Part and its name.
type Row struct {
	Name string
	Part
}

// Rows returns all the pairs, and their two halves.
func (a *Analysis) Rows() []Row {
	return []Row{{"all pairs", a.All}, {"within a sentence", a.Within}, {"across sentences", a.Across}}
}

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Model %s (%.12s) on %d documents\n", r.Model.GetName(), r.Model.GetVersion(), r.Documents)
	for _, pass := range r.Passes {
		heading := pass.Title()
		if pass.Pairs > 0 {
			heading += fmt.Sprintf(": %d candidate pairs", pass.Pairs)
		}
		fmt.Fprintf(&text, "\n%s\n", heading)
		if err := metrics.WriteTable(&text, pass.Scores); err != nil {
			return err
		}
		if pass.Analysis != nil {
			pass.Analysis.writeText(&text)
			fmt.Fprintf(&text, "Knowledge: %s\n", pass.Knowledge())
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (a *Analysis) writeText(text *strings.Builder) {
	rows := a.Rows()
	if a.Sampled != nil {
		rows = append(rows, Row{"1:1 sample *", *a.Sampled})
	}
	t := metrics.Table{{"", "pairs", "precision", "recall", "F1", "95% from", "to", "always yes"}}
	for _, row := range rows {
		t.Add(row.Name, row.Pairs, row.Score.GetPrecision(), row.Score.GetRecall(), row.Score.GetF1(), row.Interval.GetLow(), row.Interval.GetHigh(), row.AlwaysYes.GetF1())
	}
	fmt.Fprintf(text, "\n%s", t)
	if a.Sampled != nil {
		text.WriteString("* Every related pair and as many others: an easier test, not comparable with the F1 on all pairs.\n")
	}
	fmt.Fprintf(text, "Expected calibration error: %.4f (%d bins)\n", a.Reliability.Gap(), calibration.Bins)
	if a.HeldBack > 0 {
		fmt.Fprintf(text, "Held back by the wording: %d, of which the corpus states %d\n", a.HeldBack, a.HeldBackStated)
	}
}

// WriteJSON writes the report as one line.
func (r *Report) WriteJSON(w io.Writer) error {
	all := map[string]any{"model": r.Model.GetName(), "modelVersion": r.Model.GetVersion(), "documents": r.Documents}
	for _, pass := range r.Passes {
		fields := map[string]any{}
		if pass.Pairs > 0 {
			fields["pairs"] = pass.Pairs
		}
		if pass.KnowledgeVersion != "" {
			fields["knowledgeVersion"], fields["keepArticles"] = pass.KnowledgeVersion, pass.KeepArticles
		}
		for _, row := range pass.Scores {
			fields[row.Name] = metrics.Fields(row.Score)
		}
		if a := pass.Analysis; a != nil {
			fields["all"], fields["within"], fields["across"] = a.All.fields(), a.Within.fields(), a.Across.fields()
			fields["calibration"] = map[string]any{"expectedError": a.Reliability.Gap(), "bins": a.Reliability}
			fields["heldBack"] = map[string]int{"relations": a.HeldBack, "stated": a.HeldBackStated}
			if a.Sampled != nil {
				fields["sampled"] = a.Sampled.fields()
			}
		}
		all[map[bool]string{true: "given", false: "find"}[pass.Given]] = fields
	}
	return json.NewEncoder(w).Encode(all)
}

func (p Part) fields() map[string]any {
	fields := metrics.Fields(p.Score)
	fields["pairs"], fields["alwaysYesF1"] = p.Pairs, p.AlwaysYes.GetF1()
	fields["f1Low"], fields["f1High"] = p.Interval.GetLow(), p.Interval.GetHigh()
	return fields
}
