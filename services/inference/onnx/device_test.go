package onnx

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
)

// The library that medrel installs has no CUDA provider.
func TestWithoutCUDAAutoIsTheCPUAndCUDAIsAnError(t *testing.T) {
	var logged strings.Builder
	resolve := func(device Device, precision Precision) (Options, error) {
		return Options{ortlibtest.Path(t), device, precision}.Resolve(slog.New(slog.NewTextHandler(&logged, nil)))
	}
	options, err := resolve(Auto, Auto)
	require.NoError(t, err)
	assert.Equal(t, CPU, options.Device)
	assert.Contains(t, logged.String(), "device=cpu")
	require.NoError(t, options.probe(), "the probe's own graph must load")

	_, err = resolve(CUDA, Auto)
	require.ErrorIs(t, err, fault.RuntimeMissing)
	require.ErrorContains(t, err, "a CUDA build of ONNX Runtime")
	_, err = resolve(Auto, FP16)
	require.ErrorIs(t, err, fault.RuntimeMissing)
	_, err = resolve(CUDA, Int8)
	require.EqualError(t, err, "--precision int8 needs --device cpu")
	_, err = resolve(CPU, FP16)
	require.EqualError(t, err, "--precision fp16 needs --device cuda")
}

func TestABundleThatLacksAPrecisionRunsInFP32(t *testing.T) {
	without, with := &medrelv1.Manifest{}, &medrelv1.Manifest{Checksums: map[string]string{EncoderFP16File: "", EncoderInt8File: ""}}
	assert.Equal(t, FP32, Options{Device: CUDA, Precision: Auto}.PrecisionOf(without))
	assert.Equal(t, FP32, Options{Device: CPU, Precision: Auto}.PrecisionOf(without))
	assert.Equal(t, FP16, Options{Device: CUDA, Precision: Auto}.PrecisionOf(with))
	assert.Equal(t, FP32, Options{Device: CUDA, Precision: FP32}.PrecisionOf(with))
	assert.Equal(t, Int8, Options{Device: CPU, Precision: Auto}.PrecisionOf(with))
}
