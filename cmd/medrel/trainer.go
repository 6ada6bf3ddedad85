package main

import (
	"context"
	"log/slog"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/trainer/learner"
	"github.com/medrel/medrel/trainer/publish"
	training "github.com/medrel/medrel/trainer/service"
)

func registerLease(p *process, flags *pflag.FlagSet) {
	flags.DurationVar(&p.lease, "job-lease", database.DefaultLease, "how long this process may be silent before another takes over its jobs")
}

func addTrainer(_ context.Context, p *process, to grpc.ServiceRegistrar) error {
	library, err := p.findRuntime()
	if err != nil {
		return err
	}
	device := onnx.CPU
	// Only a server trains, and other commands must not fail for what training lacks.
	if p.evaluator != nil {
		if device, err = learner.ChooseDevice(onnx.Device(p.hardware.device), p.log); err != nil {
			return err
		}
	}
	server, err := training.New(training.Options{Registry: p.models, Runtime: library, Device: device, Serve: p.evaluator, Lease: p.lease, Log: p.log})
	if err != nil {
		return err
	}
	medrelv1.RegisterTrainingServiceServer(to, server)
	p.workers = append(p.workers, func(ctx context.Context) (func(), error) {
		// A library that does not load must not be found out at the end of a long run.
		if err := onnx.Load(library); err != nil {
			return nil, err
		}
		return server.Work(ctx)
	})
	return nil
}

// onlyBundle stands in for a registry.
type onlyBundle struct{ *bundle.Bundle }

func (b onlyBundle) Resolve(context.Context, string) (string, error) { return b.Digest, nil }

// serveAlone runs a bundle that is in no registry, on the CPU, with services of its own.
func (s *settings) serveAlone(log *slog.Logger) publish.Serve {
	return func(ctx context.Context, b *bundle.Bundle, known *knowledge.Snapshot) (grpc.ClientConnInterface, func(), error) {
		p := &process{settings: s, hardware: defaultHardware, capacity: defaultCapacity, log: log, bundles: onlyBundle{b}, snapshot: known}
		conn, err := p.startOwnGateway(ctx, nil)
		if err != nil {
			p.close()
			return nil, nil, err
		}
		return conn, p.close, nil
	}
}
