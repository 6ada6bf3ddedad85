package main

import (
	"context"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference"
	"github.com/medrel/medrel/services/inference/onnx"
)

// hardware is the flags that say how models run.
type hardware struct{ device, precision string }

// The CPU stays the default until CUDA has been run on a GPU.
var defaultHardware = hardware{device: string(onnx.CPU), precision: onnx.Auto}

func (h *hardware) register(flags *pflag.FlagSet) {
	h.registerDevice(flags)
	flags.Var(choice(&h.precision, onnx.Auto, onnx.Int8, onnx.FP16, onnx.FP32), "precision", "of the encoder; auto is int8 on the CPU and fp16 on CUDA")
}

// registerDevice adds the flag once, though two services in one process ask for it.
func (h *hardware) registerDevice(flags *pflag.FlagSet) {
	if flags.Lookup("device") == nil {
		*h = defaultHardware
		flags.Var(choice(&h.device, onnx.Auto, onnx.CPU, onnx.CUDA), "device", "where models run; auto is CUDA if that works")
	}
}

func (h *hardware) changed() bool {
	return *h != hardware{} && *h != defaultHardware
}

func addInference(_ context.Context, p *process, to grpc.ServiceRegistrar) error {
	library, err := p.findRuntime()
	if err != nil {
		return err
	}
	asked := onnx.Options{Library: library, Device: onnx.Device(p.hardware.device), Precision: onnx.Precision(p.hardware.precision)}
	options, err := asked.Resolve(p.log)
	if err != nil {
		return err
	}
	server := inference.NewServer(p.bundles, options, inference.Limits{ModelBytes: int64(p.capacity.modelMiB) << 20, Queue: int(p.capacity.queue)})
	p.onClose(server.Close)
	medrelv1.RegisterInferenceServiceServer(to, server)
	p.warmers = append(p.warmers, server.Warm)
	return nil
}

func registerTrainer(p *process, flags *pflag.FlagSet) {
	registerLease(p, flags)
	p.hardware.registerDevice(flags)
}
