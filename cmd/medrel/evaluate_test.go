package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEvaluateTakesItsScoreApart(t *testing.T) {
	u := trainedUser(t)
	var evaluated struct {
		Given struct {
			Pairs                                   float64
			Relations, All, Within, Across, Sampled map[string]float64
		}
	}
	require.NoError(t, json.Unmarshal([]byte(u.ok("", "evaluate", filepath.Join(scratch, "development.txt"), "--entities", "given", "--json")), &evaluated))
	given := evaluated.Given
	require.NotEmpty(t, given.Relations)
	assert.Subset(t, given.All, given.Relations, "the scorer and the analysis count alike")
	assert.Equal(t, []float64{16, 16, 16, 0, 16}, []float64{given.Pairs, given.All["pairs"], given.Within["pairs"], given.Across["pairs"], given.Sampled["pairs"]})
	assert.InDelta(t, 2.0/3, given.Sampled["alwaysYesF1"], 1e-9)
}
