package main

import (
	"context"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates"
	"github.com/medrel/medrel/services/scorer"
	"github.com/medrel/medrel/services/tokenizer"
)

// capacity is the flags that bound the inference service.
type capacity struct{ modelMiB, queue uint }

var defaultCapacity = capacity{modelMiB: 2048, queue: 128}

func (c *capacity) register(flags *pflag.FlagSet) {
	flags.UintVar(&c.modelMiB, "model-memory", defaultCapacity.modelMiB, "the `MiB` of model graphs to keep loaded")
	flags.UintVar(&c.queue, "queue", defaultCapacity.queue, "the most `documents` that wait for the encoder")
}

// service is one of those behind the gateway. Each is a target of `medrel serve`,
// and a flag of `medrel serve gateway`.
type service struct {
	name, job string
	// address is where it listens, unless told otherwise.
	address string
	// needsModels says that it runs the process's bundles, and needsRegistry that it changes the registry.
	needsModels, needsRegistry bool
	// flags adds those that are its own, if it has any.
	flags func(*process, *pflag.FlagSet)
	add   func(context.Context, *process, grpc.ServiceRegistrar) error
}

var services = []service{
	{
		name: "tokenizer", job: "cuts text into sentences and word pieces", address: "127.0.0.1:50052", needsModels: true,
		add: func(_ context.Context, p *process, to grpc.ServiceRegistrar) error {
			server := tokenizer.NewServer(p.bundles)
			medrelv1.RegisterTokenizerServiceServer(to, server)
			p.warmers = append(p.warmers, server.Warm)
			return nil
		},
	},
	{
		name: "candidates", job: "links mentions and pairs entities", address: "127.0.0.1:50053", needsModels: true,
		add: func(_ context.Context, p *process, to grpc.ServiceRegistrar) error {
			server := candidates.NewServer(p.bundles, p.knowledge())
			medrelv1.RegisterCandidatesServiceServer(to, server)
			p.warmers = append(p.warmers, server.Warm)
			return nil
		},
	},
	{
		name: "inference", job: "runs the models' networks", address: "127.0.0.1:50054", needsModels: true,
		flags: func(p *process, flags *pflag.FlagSet) {
			p.hardware.register(flags)
			p.capacity.register(flags)
		},
		add: addInference,
	},
	{
		name: "scorer", job: "measures predictions against gold annotations", address: "127.0.0.1:50055",
		add: func(_ context.Context, _ *process, to grpc.ServiceRegistrar) error {
			medrelv1.RegisterScorerServiceServer(to, scorer.NewServer())
			return nil
		},
	},
	{
		name: "trainer", job: "trains and publishes models", address: "127.0.0.1:50056", needsRegistry: true,
		flags: registerTrainer, add: addTrainer,
	},
}
