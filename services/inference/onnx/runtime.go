// Package onnx runs a bundle's graphs on ONNX Runtime.
package onnx

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"runtime"
	"strings"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sys/cpu"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// Precision is that of the encoder's weights.
type Precision string

// The precisions. Auto is Int8 on the CPU, and FP16 on CUDA.
const (
	Int8 Precision = "int8"
	FP16 Precision = "fp16"
	FP32 Precision = "fp32"
)

// Options says how to run graphs.
type Options struct {
	// Library is the path of ONNX Runtime's shared library.
	Library   string
	Device    Device
	Precision Precision
}

var loading sync.Mutex

// Load loads ONNX Runtime, unless the process has it already.
func Load(library string) error {
	loading.Lock()
	defer loading.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fault.RuntimeMissing.Errorf("cannot load ONNX Runtime (%s): run `medrel setup`, or name a working library with --onnxruntime", oneLine(err))
	}
	return ort.DisableTelemetry()
}

// Resolve returns the options with the device chosen. It fails unless graphs can run as they ask.
func (o Options) Resolve(log *slog.Logger) (_ Options, err error) {
	if only, ok := map[Precision]Device{Int8: CPU, FP16: CUDA}[o.Precision]; ok {
		if o.Device != Auto && o.Device != only {
			return o, fmt.Errorf("--precision %s needs --device %s", o.Precision, only)
		}
		o.Device = only
	}
	if err := Load(o.Library); err != nil {
		return o, err
	}
	o.Device, err = o.Device.Choose(log, "inference", Options{Library: o.Library, Device: CUDA}.probe)
	return o, err
}

// PrecisionOf returns that of the encoder which the options run a model with: FP32 if it lacks the one asked for.
func (o Options) PrecisionOf(model *medrelv1.Manifest) Precision {
	precision := o.Precision
	if precision == Auto {
		precision = map[Device]Precision{CPU: Int8, CUDA: FP16}[o.Device]
	}
	if _, has := model.GetChecksums()[encoderFiles[precision]]; has {
		return precision
	}
	return FP32
}

var encoderFiles = map[Precision]string{Int8: EncoderInt8File, FP16: EncoderFP16File, FP32: EncoderFP32File}

// encoderOf names the encoder's graph that the options run a model with.
func (o Options) encoderOf(model *medrelv1.Manifest) string {
	precision := o.PrecisionOf(model)
	if _, has := model.GetChecksums()[EncoderUint8File]; has && precision == Int8 && needsUnsignedWeights() {
		return EncoderUint8File
	}
	return encoderFiles[precision]
}

// needsUnsignedWeights says whether the fastest int8 kernel saturates here, and gives wrong sums. With VNNI it does
// not, and the safe one is 40% slower.
func needsUnsignedWeights() bool {
	return runtime.GOARCH == "amd64" && !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI
}

// session returns session options, which the caller destroys.
func (o Options) session() (*ort.SessionOptions, error) {
	if err := Load(o.Library); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		// One run on each core does more than one run across them all.
		options.SetIntraOpNumThreads(1),
		// Memory patterns are kept for each input shape, and no two texts are of a length.
		options.SetMemPattern(false),
	)
	// ONNX Runtime shifts any signed weights as it loads them, which triples the time that takes.
	if err == nil && needsUnsignedWeights() {
		err = options.AddSessionConfigEntry("session.x64quantprecision", "1")
	}
	if err == nil && o.Device == CUDA {
		err = useCUDA(options)
	}
	if err != nil {
		return nil, errors.Join(err, options.Destroy())
	}
	return options, nil
}

// sourcePlace is where in its own code ONNX Runtime failed, which is of no use to a user.
var sourcePlace = regexp.MustCompile(`/onnxruntime_src/.*?\[ONNXRuntimeError\] : \d+ : \w+ : `)

func oneLine(err error) string {
	return sourcePlace.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "")
}
