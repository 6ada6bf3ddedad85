// Package onnx runs a bundle's graphs on ONNX Runtime.
package onnx

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sys/cpu"

	"github.com/medrel/medrel/internal/fault"
)

// Device is where graphs run.
type Device string

// The devices.
const (
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// Precision is that of the encoder's weights.
type Precision string

// The precisions. Auto is Int8 on the CPU and FP32 on CUDA.
const (
	Auto Precision = "auto"
	Int8 Precision = "int8"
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

// Check fails unless graphs can run as the options ask.
func (o Options) Check() error {
	options, err := o.session()
	if err != nil {
		return err
	}
	return options.Destroy()
}

func (o Options) encoderFile() string {
	if o.Precision == FP32 || o.Device == CUDA {
		return EncoderFP32File
	}
	return EncoderInt8File
}

// session returns session options, which the caller destroys.
func (o Options) session() (*ort.SessionOptions, error) {
	switch {
	case o.Device != CPU && o.Device != CUDA:
		return nil, fmt.Errorf("unknown device %q: use cpu or cuda", o.Device)
	case o.Precision != Auto && o.Precision != Int8 && o.Precision != FP32:
		return nil, fmt.Errorf("unknown precision %q: use auto, int8 or fp32", o.Precision)
	case o.Device == CUDA && o.Precision == Int8:
		return nil, errors.New("int8 runs only on the CPU: use --precision fp32 with --device cuda")
	}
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
	// Without VNNI the fastest int8 kernel saturates, and gives wrong sums. With it, the safe one is 40% slower.
	if err == nil && !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI {
		err = options.AddSessionConfigEntry("session.x64quantprecision", "1")
	}
	if err == nil && o.Device == CUDA {
		if err = useCUDA(options); err != nil {
			err = fault.RuntimeMissing.Errorf("cannot use CUDA (%s): name a CUDA build of ONNX Runtime with --onnxruntime and install cuDNN, or use --device cpu", oneLine(err))
		}
	}
	if err != nil {
		return nil, errors.Join(err, options.Destroy())
	}
	return options, nil
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	// TF32 would round products to 10 bits, and move probabilities away from the CPU's.
	err = cuda.Update(map[string]string{"use_tf32": "0"})
	if err == nil {
		err = options.AppendExecutionProviderCUDA(cuda)
	}
	return errors.Join(err, cuda.Destroy())
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
