package learner

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/services/inference/onnx"
)

func TestTheProbeOfABackendPassesOnOneThatWorks(t *testing.T) {
	require.NoError(t, multiplyOn(onnx.CPU))
}
