package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/rpc"
)

// target is the gateway that a command goes to: a running one, or its own.
type target struct {
	*settings
	hardware hardware
	server   string
}

func (t *target) register(flags *pflag.FlagSet) {
	flags.StringVar(&t.server, "server", "", "the `address` of a running medrel server; without it the work is done in this process")
}

// with runs a command's work against the gateway, which must have the models named.
func (t *target) with(ctx context.Context, models []string, work func(*client.Client) error) (err error) {
	var conn *grpc.ClientConn
	if t.server != "" {
		if t.hardware.changed() {
			return errors.New("--device and --precision are the server's to choose: give them to `medrel serve`, or leave out --server")
		}
		if conn, err = rpc.Dial(t.server); err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		defer conn.Close()
	} else {
		var own process
		defer own.close()
		if err := own.start(ctx, t.settings, t.hardware, models); err != nil {
			return err
		}
		if conn, err = own.connect(own.public); err != nil {
			return err
		}
	}
	switch err = work(client.New(conn)); {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case status.Code(err) == codes.Unavailable:
		return fmt.Errorf("no answer from %s; start `medrel serve` there, or leave out --server: %w", t.server, err)
	}
	return err
}
