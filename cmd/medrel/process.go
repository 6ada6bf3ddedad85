package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/medrel/medrel/gateway"
	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/trainer/publish"
)

// process is the parts of medrel that run in this process.
type process struct {
	*settings
	hardware hardware
	capacity capacity
	lease    time.Duration
	jobs     jobWork
	log      *slog.Logger
	// stateOnly leaves the services out.
	stateOnly bool
	// evaluator runs a model for the trainer's worker.
	evaluator publish.Serve

	// models is nil until openModels.
	models *registry.Registry
	// bundles is what the services run: the models, or else one bundle alone.
	bundles gateway.Models
	// snapshot is the knowledge of a bundle that runs alone, if it has any.
	snapshot *knowledge.Snapshot
	// workers each start to work a queue. Only `medrel serve` starts them.
	workers []func(context.Context) (stop func(), err error)
	// warmers each load a model, by its digest, into one service.
	warmers []func(context.Context, string) error
	closers []func()
}

func (p *process) onClose(closer func()) { p.closers = append(p.closers, closer) }

// close undoes what was started, last first.
func (p *process) close() {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
}

func (p *process) openModels(ctx context.Context) (err error) {
	if p.models, err = p.openRegistry(ctx); err == nil {
		p.bundles = p.models
		p.onClose(func() { _ = p.models.Close() })
	}
	return err
}

func (p *process) knowledge() knowledge.Source {
	if p.models == nil {
		return knowledge.Only{Snapshot: p.snapshot}
	}
	return knowledge.Store{DB: p.models.DB, Blobs: p.models.Blobs}
}

func (p *process) connect(server *rpc.Server) (*grpc.ClientConn, error) {
	conn, err := server.InMemory()
	if err == nil {
		p.onClose(server.Stop)
		p.onClose(func() { _ = conn.Close() })
	}
	return conn, err
}

// connections are the gateway's, by the name of their service.
type connections map[string]*grpc.ClientConn

// startServices starts all the services, joined in memory, and sets up the shipped
// models among those needed. If needed is nil it opens no registry, and starts
// only what can do without one.
func (p *process) startServices(ctx context.Context, needed []string) (connections, error) {
	if needed != nil {
		if err := p.openModels(ctx); err != nil {
			return nil, err
		}
	}
	for _, name := range needed {
		if err := setUpIfMissing(ctx, p.settings, p.models, name); err != nil {
			return nil, err
		}
	}
	server := rpc.NewInternalServer(rpc.Options{Log: p.log}, "")
	for _, s := range services {
		if !p.stateOnly && (p.bundles != nil || !s.needsModels) && (p.models != nil || !s.needsRegistry) {
			if err := s.add(ctx, p, server); err != nil {
				return nil, err
			}
		}
	}
	conn, err := p.connect(server)
	all := connections{}
	for _, s := range services {
		all[s.name] = conn
	}
	return all, err
}

// newGateway returns the public server, which serves whichever listeners it is given.
func (p *process) newGateway(to connections, options rpc.Options, policy rpc.Policy) (*rpc.Server, error) {
	link := func(name string) rpc.Link { return rpc.Link{Service: name, Conn: to[name], Log: p.log} }
	options.Log, policy.Roles = p.log, gateway.Roles
	server := rpc.NewPublicServer(options, policy)
	api := gateway.New(p.bundles, p.knowledge(), gateway.Services{
		Tokenizer: link("tokenizer"), Candidates: link("candidates"), Inference: link("inference"), Scorer: link("scorer"),
	})
	api.Register(server)
	if p.models == nil {
		return server, nil
	}
	api.RegisterState(server, p.models, link("trainer"))
	return server, p.addJobs(server, api)
}

// startOwnGateway is startServices, with a gateway that only this process can call.
func (p *process) startOwnGateway(ctx context.Context, needed []string) (*grpc.ClientConn, error) {
	own, err := p.startServices(ctx, needed)
	if err != nil {
		return nil, err
	}
	server, err := p.newGateway(own, rpc.Options{}, rpc.Policy{Callers: &auth.Authenticator{}})
	if err != nil {
		return nil, err
	}
	return p.connect(server)
}

// work starts the workers.
func (p *process) work(ctx context.Context) error {
	if len(p.workers) > 0 && p.lease < time.Second {
		return errors.New("--job-lease must be at least 1s")
	}
	for _, start := range p.workers {
		stop, err := start(ctx)
		if err != nil {
			return err
		}
		p.onClose(stop)
	}
	return nil
}

// warm loads models into this process's services.
func (p *process) warm(ctx context.Context, names []string) error {
	for _, name := range names {
		digest, err := p.models.Resolve(ctx, name)
		if err != nil {
			return err
		}
		for _, warm := range p.warmers {
			if err := warm(ctx, digest); err != nil {
				return err
			}
		}
	}
	return nil
}
