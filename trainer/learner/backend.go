package learner

import (
	"log/slog"
	"runtime"

	"github.com/gomlx/compute"
	cudabackend "github.com/gomlx/compute-cuda"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
	"golang.org/x/sys/cpu"

	"github.com/medrel/medrel/services/inference/onnx"
)

// ChooseDevice returns the device to train on, or says what CUDA lacks if that was asked for.
func ChooseDevice(asked onnx.Device, log *slog.Logger) (onnx.Device, error) {
	return asked.Choose(log, "training", func() error { return multiplyOn(onnx.CUDA) })
}

// multiplyOn computes one matrix product, since CUDA looks for cuBLAS only then.
func multiplyOn(device onnx.Device) error {
	backend, err := newBackend(device)
	if err != nil {
		return err
	}
	defer backend.Finalize()
	product, err := graph.CallOnce(backend, func(x *graph.Node) *graph.Node { return graph.DotProduct(x, x) }, [][]float32{{1, 2}, {3, 4}})
	if err != nil {
		return err
	}
	return product.FinalizeAll()
}

// hasBF16 is false for a processor that would widen each bfloat16 again, which is slower than fp32 and less exact.
func hasBF16(device onnx.Device) bool {
	return device == onnx.CUDA || runtime.GOARCH != "amd64" || cpu.X86.HasAVX512BF16
}

// newBackend returns the CPU's for any device but CUDA. Neither downloads anything.
func newBackend(device onnx.Device) (compute.Backend, error) {
	if device == onnx.CUDA {
		// Captured graphs would be kept for each bucket of lengths. TF32 rounds products to 10 bits.
		return cudabackend.New("nograph,notf32")
	}
	// The backend's own arena never gets some gradient buffers back, and grows by
	// gigabytes an epoch. Go's collector does, and is as fast.
	backend, err := gobackend.New("activation_arena=false,no_probe")
	if err != nil {
		return nil, err
	}
	return unsharedScatters{backend}, nil
}
