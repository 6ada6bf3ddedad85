package tlink_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/sharedtest"
)

// corrected holds the counts of the cases that the official scripts get wrong: they
// neither fold case nor merge labels, and their closure is not exact.
var corrected = map[string]metrics.Hits{
	"36 tempeval": hits(2, 2, 2, 2),
	"41 tempeval": hits(8, 8, 8, 8),
	"42 tempeval": hits(8, 8, 8, 8),
	"66 tempeval": hits(39, 41, 6, 18),
}

func TestAgreesWithTheOfficialScripts(t *testing.T) {
	table, err := os.ReadFile(sharedtest.Path(t, "golden/tlink/expected.tsv"))
	require.NoError(t, err)
	gold, err := formats.ReadFile(sharedtest.Path(t, "golden/tlink/gold"), formats.ReadOptions{TextOptional: true})
	require.NoError(t, err)
	system, err := formats.ReadFile(sharedtest.Path(t, "golden/tlink/system"), formats.ReadOptions{TextOptional: true})
	require.NoError(t, err)
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	require.Len(t, rows, 4*(len(gold)+1))

	results := map[string]*medrelv1.ScoreTlinkResponse{}
	// The sums, which come last, differ by just what the corrected cases do.
	added, removed := map[string]metrics.Hits{}, map[string]metrics.Hits{}
	for _, row := range rows {
		columns := strings.Split(row, "\t")
		name, measure := columns[0], columns[2]+" "+columns[3]
		var cells [8]float64
		for i := range cells {
			cells[i], err = strconv.ParseFloat(columns[4+i], 64)
			require.NoError(t, err)
		}
		official := hits(int(cells[0]), int(cells[1]), int(cells[2]), int(cells[3]))
		if results[measure] == nil {
			results[measure] = score(t, gold, system, options(columns[2], columns[3]))
		}
		if name == "ALL" {
			assert.Equal(t, official.Plus(added[measure]), metrics.HitsOf(results[measure].GetOverall().GetLinks()).Plus(removed[measure]), row)
			continue
		}
		got := results[measure].GetDocuments()[slices.IndexFunc(gold, func(doc *medrelv1.Document) bool { return doc.GetId() == name })].GetLinks()
		if want, ok := corrected[name[:2]+" "+columns[2]]; ok {
			assert.Equal(t, want, metrics.HitsOf(got), row)
			added[measure], removed[measure] = added[measure].Plus(want), removed[measure].Plus(official)
			continue
		}
		assert.Equal(t, official, metrics.HitsOf(got), row)
		ratios := []float64{got.GetPrecision(), got.GetRecall(), got.GetAverage(), got.GetF1()}
		assert.InDeltaSlice(t, cells[4:], ratios, 0.000051, row)
	}
}
