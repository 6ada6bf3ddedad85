package trainer_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/calibration"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/trainer/trainertest"
)

func TestACalibrationIsFittedOrStated(t *testing.T) {
	t.Parallel()
	// The development data is the training data, so that a few steps rank it rightly.
	corpus := []byte(trainertest.Corpus(2*calibration.Fewest, 1))
	calibrationOf := func(keys string) (*medrelv1.Calibration, string) {
		dir, progress := t.TempDir(), &strings.Builder{}
		path := trainertest.Write(t, dir, "epochs: 4", "epochs: 1"+keys)
		for _, name := range []string{"train.txt", "development.txt"} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), corpus, 0o600))
		}
		run, err := newRun(t, path, t.TempDir(), progress)
		require.NoError(t, err)
		trained, err := run.Train(t.Context())
		require.NoError(t, err)
		return trained.Manifest.GetCalibration(), progress.String()
	}
	fitted, printed := calibrationOf("")
	require.NotNil(t, fitted)
	assert.Contains(t, printed, "calibration {"+calibration.Terms(fitted)+"}")

	assert.True(t, fitted.GetClues())

	stated, _ := calibrationOf("\n  threshold: 0.3\n  calibration: {slope: 0.25, intercept: -2, prior: 0.5}")
	assert.Equal(t, []float64{0.25, -2}, []float64{stated.GetSlope(), stated.GetIntercept()})
	assert.Len(t, stated.GetPriorWeights(), len(pairing.FeatureNames)+1, "the prior is fitted to the training data")
}

func TestABadCalibrationIsRefused(t *testing.T) {
	for cause, written := range map[string]string{"slope above 0": "{intercept: 1}", "slop not found": "{slop: 1}"} {
		_, err := newRun(t, trainertest.Write(t, t.TempDir(), "epochs: 4", "calibration: "+written), t.TempDir(), io.Discard)
		assert.ErrorContains(t, err, cause)
	}
}
