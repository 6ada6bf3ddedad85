package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With its telemetry on, ONNX Runtime keeps a device id and a queue of events in the user's cache folder.
func TestTheRuntimeKeepsNoTelemetry(t *testing.T) {
	home := t.TempDir()
	trainedUser(t).with("HOME="+home, "XDG_CACHE_HOME="+home, "ORT_DISABLE_TELEMETRY=").extract(note)
	written, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, written)
}
