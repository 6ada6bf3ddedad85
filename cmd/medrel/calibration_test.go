package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/trainer/trainertest"
)

func TestAModelIsServedInItsCalibratedTerms(t *testing.T) {
	u, folder, corpus := newUser(t, t.TempDir()), t.TempDir(), trainertest.Corpus(2, 3)
	require.NoError(t, edited(t, exportTiny(t), func(m *medrelv1.Manifest, files map[string][]byte) {
		m.Calibration, m.Thresholds["CID"] = &medrelv1.Calibration{Slope: 0.125, Intercept: 3}, 0.5
		delete(files, bundle.CardFile)
	}).WriteDir(t.Context(), folder))
	u.ok("", "model", "import", "eager", folder)

	logit := func(r *medrelv1.ExtractResponse) float64 {
		require.Len(t, r.GetRelations(), 1)
		p := float64(r.GetRelations()[0].GetProbability())
		return math.Log(p / (1 - p))
	}
	raw := logit(trainedUser(t).extract(corpus, "--threshold", "0")[0])
	assert.InDelta(t, 0.125*raw+3, logit(u.extract(corpus, "--model", "eager")[0]), 0.01)
	assert.Regexp(t, `(?s)not validated for clinical decisions.*slope 0.125, intercept 3.*trained on train.txt`, u.ok("", "model", "show", "eager"))
}
