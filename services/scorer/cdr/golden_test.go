package cdr_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/sharedtest"
	"github.com/medrel/medrel/services/scorer/cdr"
)

func TestAgreesWithTheOrganisersKit(t *testing.T) {
	table, err := os.ReadFile(sharedtest.Path(t, "golden/cdr/expected.tsv"))
	require.NoError(t, err)
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	require.NotEmpty(t, rows)

	read := func(t *testing.T, name string) []*medrelv1.Document {
		folder := "golden/cdr/"
		if strings.HasPrefix(name, "bc5cdr/") {
			folder = "data/"
		}
		docs, err := formats.ReadFile(sharedtest.Path(t, folder+name), formats.ReadOptions{TextOptional: true})
		require.NoError(t, err)
		return docs
	}
	for _, row := range rows {
		columns := strings.Split(row, "\t")
		t.Run(columns[0]+" "+columns[1], func(t *testing.T) {
			name, typ, _ := strings.Cut(columns[1], " ")
			measure := medrelv1.CdrMeasure(medrelv1.CdrMeasure_value["CDR_MEASURE_"+strings.ToUpper(name)])
			s := cdr.Score(read(t, columns[2]), read(t, columns[3]), measure, typ)
			got := []float64{float64(s.GetTruePositives()), float64(s.GetFalsePositives()), float64(s.GetFalseNegatives()), s.GetPrecision(), s.GetRecall(), s.GetF1()}
			for i, cell := range columns[4:] {
				want, err := strconv.ParseFloat(strings.Replace(cell, "NaN", "0", 1), 64)
				require.NoError(t, err)
				assert.InDelta(t, want, got[i], 1e-12, "column %d", i+5)
			}
		})
	}
}
