package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/medrel/medrel/gateway"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/rpc"
)

// drainTime is how long calls under way may take to finish, once the server is told to stop.
const drainTime = 25 * time.Second

func newServe(s *settings) *cobra.Command {
	var (
		h      hardware
		listen string
		models []string
	)
	cmd := &cobra.Command{
		Use:       "serve [all]",
		Short:     "Serve the gRPC API, with health and reflection",
		Example:   "  medrel serve --listen 127.0.0.1:50051",
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"all"},
		RunE:      func(cmd *cobra.Command, _ []string) error { return serve(cmd.Context(), s, h, listen, models) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:50051", "the loopback `address` to listen on")
	cmd.Flags().StringSliceVar(&models, "model", []string{gateway.DefaultModel}, "the `names` of models to load before serving; others load when asked for")
	h.register(cmd.Flags())
	return cmd
}

func serve(ctx context.Context, s *settings, h hardware, address string, models []string) error {
	listener, err := rpc.Listen(ctx, address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	var p process
	defer p.close()
	if err := p.start(ctx, s, h, models); err != nil {
		return err
	}
	checks := health.NewServer()
	for service := range p.public.GetServiceInfo() {
		checks.SetServingStatus(service, healthv1.HealthCheckResponse_SERVING)
	}
	healthv1.RegisterHealthServer(p.public, checks)
	reflection.Register(p.public)

	conn, err := p.connect(p.public)
	if err != nil {
		return err
	}
	for _, model := range models {
		warmUp := &medrelv1.ExtractRequest{Model: model, Document: &medrelv1.Document{Text: "1"}}
		if _, err := medrelv1.NewExtractionServiceClient(conn).Extract(ctx, warmUp); err != nil {
			return err
		}
	}

	defer context.AfterFunc(ctx, func() {
		checks.Shutdown()
		defer time.AfterFunc(drainTime, p.public.Stop).Stop()
		p.public.GracefulStop()
	})()
	fmt.Fprintf(os.Stderr, "Serving gRPC on %s\n", listener.Addr())
	return p.public.Serve(listener)
}
