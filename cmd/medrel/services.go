package main

import (
	"context"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/services/candidates"
	"github.com/medrel/medrel/services/inference"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/scorer"
	"github.com/medrel/medrel/services/tokenizer"
)

// hardware is the flags that say how models run.
type hardware struct{ device, precision string }

func (h *hardware) register(flags *pflag.FlagSet) {
	h.device, h.precision = string(onnx.CPU), string(onnx.Auto)
	flags.Var(choice(&h.device, onnx.CPU, onnx.CUDA), "device", "where models run")
	flags.Var(choice(&h.precision, onnx.Auto, onnx.Int8, onnx.FP32), "precision", "of the encoder; auto is int8 on the CPU and fp32 on CUDA")
}

func (h *hardware) changed() bool {
	return *h != hardware{} && *h != hardware{string(onnx.CPU), string(onnx.Auto)}
}

// process is the gateway and the services behind it, joined in memory.
type process struct {
	// public serves the gateway, to whichever listener it is given.
	public  *grpc.Server
	closers []func()
}

// close undoes what was started, last first.
func (p *process) close() {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
}

func (p *process) connect(server *grpc.Server) (*grpc.ClientConn, error) {
	conn, err := rpc.InMemory(server)
	if err == nil {
		p.closers = append(p.closers, server.Stop, func() { _ = conn.Close() })
	}
	return conn, err
}

// start starts the services. If needed is nil it can only score, and needs neither a home nor a runtime.
func (p *process) start(ctx context.Context, s *settings, h hardware, needed []string) error {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	services := rpc.NewServer(log, limits.MessageBytes)
	medrelv1.RegisterScorerServiceServer(services, scorer.NewServer())
	var models gateway.Models
	if needed != nil {
		var err error
		if models, err = p.addModelServices(ctx, s, h, needed, services); err != nil {
			return err
		}
	}
	conn, err := p.connect(services)
	if err != nil {
		return err
	}
	p.public = rpc.NewServer(log, limits.RequestBytes)
	gateway.New(models, gateway.Services{Tokenizer: conn, Candidates: conn, Inference: conn, Scorer: conn}).Register(p.public)
	return nil
}

func (p *process) addModelServices(ctx context.Context, s *settings, h hardware, needed []string, services *grpc.Server) (gateway.Models, error) {
	models, err := s.openRegistry(ctx)
	if err != nil {
		return nil, err
	}
	p.closers = append(p.closers, func() { _ = models.Close() })
	for _, name := range needed {
		if err := setUpIfMissing(ctx, s, models, name); err != nil {
			return nil, err
		}
	}
	library, err := s.findRuntime()
	if err != nil {
		return nil, err
	}
	runner, err := inference.NewServer(models, onnx.Options{Library: library, Device: onnx.Device(h.device), Precision: onnx.Precision(h.precision)})
	if err != nil {
		return nil, err
	}
	p.closers = append(p.closers, runner.Close)
	medrelv1.RegisterTokenizerServiceServer(services, tokenizer.NewServer(models))
	medrelv1.RegisterCandidatesServiceServer(services, candidates.NewServer(models))
	medrelv1.RegisterInferenceServiceServer(services, runner)
	return models, nil
}
