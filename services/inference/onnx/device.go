package onnx

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/medrel/medrel/internal/fault"
)

// Device is where networks run.
type Device string

// The devices. With Auto, it is CUDA where that works.
const (
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// Auto leaves a Device or a Precision to medrel.
const Auto = "auto"

// Choose returns CPU or CUDA. probe fails if CUDA cannot do the work, and is not
// called if the CPU is asked for. A choice that depends on it is logged.
func (d Device) Choose(log *slog.Logger, work string, probe func() error) (Device, error) {
	if d == CPU {
		return CPU, nil
	}
	switch err := probe(); {
	case err == nil:
		log.Info("CUDA works", "for", work, "device", CUDA)
		return CUDA, nil
	case d == Auto:
		log.Info("CUDA does not work", "for", work, "device", CPU, "cause", oneLine(err))
		return CPU, nil
	default:
		return "", fault.RuntimeMissing.Errorf("cannot use CUDA for %s: %s; or use --device cpu", work, oneLine(err))
	}
}

// probe loads a graph of one node: only that makes ONNX Runtime look for a driver and a GPU.
func (o Options) probe() error {
	options, err := o.session()
	if err != nil {
		return fmt.Errorf("it needs a CUDA build of ONNX Runtime, named by --onnxruntime, and the NVIDIA libraries that it loads: %w", err)
	}
	defer destroy(options)
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(negation(), []string{"x"}, []string{"y"}, options)
	if err != nil {
		return fmt.Errorf("it needs a GPU that `nvidia-smi` lists, and a driver for this version of CUDA: %w", err)
	}
	return session.Destroy()
}

// negation is the model y = -x. The numbers are the fields of onnx.proto.
func negation() []byte {
	number := func(field protowire.Number, value uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), value)
	}
	holding := func(field protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
	}
	x, y, float := []byte("x"), []byte("y"), holding(2, holding(1, number(1, 1)))
	node := holding(1, holding(1, x), holding(2, y), holding(4, []byte("Neg")))
	graph := holding(7, node, holding(2, y), holding(11, holding(1, x), float), holding(12, holding(1, y), float))
	return slices.Concat(number(1, 9), holding(8, number(2, 17)), graph)
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	// TF32 would round fp32 products to 10 bits, and move probabilities away from the CPU's.
	err = cuda.Update(map[string]string{"use_tf32": "0"})
	if err == nil {
		err = options.AppendExecutionProviderCUDA(cuda)
	}
	return errors.Join(err, cuda.Destroy())
}
