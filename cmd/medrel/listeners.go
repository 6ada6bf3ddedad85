package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/telemetry"
)

// listeners is the flags that every server has, and its life from binding to draining.
type listeners struct {
	// An empty address is not listened on.
	grpc, http, health       string
	maxCalls                 uint
	drainDelay, drainTimeout time.Duration
	// check refuses settings that are not safe, before any port is bound.
	check func() error
}

// servers are what a target has to serve.
type servers struct {
	grpc *rpc.Server
	// http starts a connection to grpc, so it is called only when that has all its services.
	http    func() (http.Handler, error)
	httpTLS *tls.Config
}

func (l *listeners) register(flags *pflag.FlagSet, address string) {
	flags.StringVar(&l.grpc, "listen", address, "the `address` for gRPC")
	flags.StringVar(&l.health, "health", "", "the `address` for /livez, /readyz and /metrics, which need not be loopback (default: none)")
	flags.UintVar(&l.maxCalls, "max-calls", 512, "the most `calls` under way at once; 0 for no limit")
	flags.DurationVar(&l.drainDelay, "drain-delay", 0, "how long to go on taking calls, unready, once told to stop")
	flags.DurationVar(&l.drainTimeout, "drain-timeout", 25*time.Second, "how long calls under way may then take to finish")
}

// bind returns the listeners by the names of their flags.
func (l *listeners) bind(ctx context.Context, p *process) (map[string]net.Listener, error) {
	addresses := map[string]string{"listen": l.grpc, "http": l.http, "health": l.health}
	for flag, address := range addresses {
		if address == "" && flag != "listen" {
			delete(addresses, flag)
		} else if _, _, err := net.SplitHostPort(address); err != nil {
			return nil, fmt.Errorf("--%s: %q is not an address: give a host and a port, such as 127.0.0.1:50051", flag, address)
		}
	}
	if err := l.check(); err != nil {
		return nil, err
	}
	bound := map[string]net.Listener{}
	for flag, address := range addresses {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		p.onClose(func() { _ = listener.Close() })
		bound[flag] = listener
	}
	return bound, nil
}

// run serves until ctx ends. Health is served throughout, and calls only once start has returned.
func (l *listeners) run(ctx context.Context, p *process, start func(context.Context) (servers, error)) error {
	bound, err := l.bind(ctx, p)
	if err != nil {
		return err
	}
	var ready atomic.Bool
	failed := make(chan error, len(bound))
	serveHTTP := func(listener net.Listener, handler http.Handler) *http.Server {
		server := &http.Server{
			Handler: handler, MaxHeaderBytes: rpc.HeaderBytes,
			ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
			// net/http's own messages can quote what a client sent.
			ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		}
		p.onClose(func() { _ = server.Close() })
		go func() { failed <- server.Serve(listener) }()
		return server
	}
	if listener := bound["health"]; listener != nil {
		serveHTTP(listener, telemetry.Health(ready.Load))
	}

	s, err := start(ctx)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	p.onClose(s.grpc.Stop)
	if err := p.work(ctx); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	checks := addHealthAndReflection(s.grpc)
	var web *http.Server
	if listener := bound["http"]; listener != nil {
		handler, err := s.http()
		if err != nil {
			return err
		}
		if s.httpTLS != nil {
			listener = tls.NewListener(listener, s.httpTLS)
		}
		web = serveHTTP(listener, handler)
	}
	go func() { failed <- s.grpc.Serve(bound["listen"]) }()
	ready.Store(true)
	var facts []any
	for _, flag := range slices.Sorted(maps.Keys(bound)) {
		facts = append(facts, flag, bound[flag].Addr().String())
	}
	if p.hardware.device != "" {
		facts = append(facts, "device", p.hardware.device)
	}
	p.log.Info("serving", facts...)

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ready.Store(false)
	checks.Shutdown()
	p.log.Info("draining")
	time.Sleep(l.drainDelay)
	l.drain(ctx, p.log, s.grpc, web)
	return nil
}

// drain lets the calls under way finish, for a time. web may be nil.
func (l *listeners) drain(ctx context.Context, log *slog.Logger, server *rpc.Server, web *http.Server) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.drainTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		log.Warn("--drain-timeout has passed, so the calls still under way are ended")
		server.Stop()
	})()
	// A JSON request is a gRPC call too, so JSON ends first. The only error is the timeout.
	if web != nil {
		_ = web.Shutdown(ctx)
	}
	server.GracefulStop()
}

func addHealthAndReflection(server *rpc.Server) *health.Server {
	checks := health.NewServer()
	for service := range server.GetServiceInfo() {
		checks.SetServingStatus(service, healthv1.HealthCheckResponse_SERVING)
	}
	healthv1.RegisterHealthServer(server, checks)
	reflection.Register(server)
	return checks
}
