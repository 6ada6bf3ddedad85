package evaluation

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"math"

	"github.com/medrel/medrel/internal/calibration"
)

//go:embed page.html page.css
var pageFiles embed.FS

var page = template.Must(template.New("page.html").Funcs(template.FuncMap{
	"figure": func(x float64) string { return fmt.Sprintf("%.3f", x) },
	// A chart's plot is 300 wide and 240 high, and shows 0 to 1 on both axes.
	"x":     func(v float64) string { return fmt.Sprintf("%.1f", 300*v) },
	"y":     func(v float64) string { return fmt.Sprintf("%.1f", 240*(1-v)) },
	"ticks": func() []float64 { return []float64{0, 0.2, 0.4, 0.6, 0.8, 1} },
	"radius": func(bin calibration.Bin, r calibration.Reliability) string {
		most := 0
		for _, other := range r {
			most = max(most, other.Answers)
		}
		return fmt.Sprintf("%.1f", 2.5+9*math.Sqrt(float64(bin.Answers)/float64(most)))
	},
}).ParseFS(pageFiles, "*"))

// WriteHTML writes the report as one page that needs no script and no other file.
// It quotes the corpus.
func (r *Report) WriteHTML(w io.Writer) error { return page.Execute(w, r) }
