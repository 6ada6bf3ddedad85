package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/medrel/medrel/internal/certs"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

// tokenVariable has no flag, since other users can read a command line.
const tokenVariable = "MEDREL_TOKEN" //nolint:gosec // a name, not a secret

// target is the gateway that a command goes to: a running one, or its own.
type target struct {
	*settings
	hardware  hardware
	server    string
	tls       certs.Files
	tokenFile string
	// worksJobs has a command's own gateway work bulk jobs, which else wait for a server.
	worksJobs bool
	// stateOnly has a command's own gateway start no services, so that it works before `medrel setup`.
	stateOnly bool
}

func (t *target) register(flags *pflag.FlagSet) {
	flags.StringVar(&t.server, "server", "", "the `address` of a running medrel server; without it the work is done in this process")
	flags.StringVar(&t.tls.CA, "server-ca", "", "a PEM `file` of the authorities to trust for --server (default: the system's, and no TLS on loopback)")
	flags.StringVar(&t.tls.Cert, "client-cert", "", "a PEM `file` with your certificate for --server")
	flags.StringVar(&t.tls.Key, "client-key", "", "a PEM `file` with the key of --client-cert")
	flags.StringVar(&t.tokenFile, "token-file", "", "a `file` with your API key or OIDC token for --server (default: the value of "+tokenVariable+")")
}

func consoleLog() *slog.Logger { return slog.New(slog.NewTextHandler(os.Stderr, nil)) }

// with runs a command's work against the gateway, which must have the models named.
func (t *target) with(ctx context.Context, models []string, work func(*client.Client) error) error {
	p := &process{settings: t.settings, hardware: cmp.Or(t.hardware, defaultHardware), capacity: defaultCapacity, log: consoleLog(), stateOnly: t.stateOnly}
	defer p.close()
	conn, err := t.connect(ctx, p, models)
	if err != nil {
		return err
	}
	if t.worksJobs && t.server == "" {
		stop, err := p.jobs.server.Work(ctx)
		if err != nil {
			return err
		}
		p.onClose(stop)
	}
	switch err = work(client.New(conn)); {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case fault.ReasonOf(err) == fault.Unauthenticated:
		return fmt.Errorf("%w; see --token-file and --client-cert", err)
	case status.Code(err) == codes.Unavailable && fault.ReasonOf(err) == "":
		return fmt.Errorf("no answer from %s; start `medrel serve` there, give --server-ca if it has TLS, or leave out --server: %w", t.server, err)
	}
	return err
}

func (t *target) connect(ctx context.Context, p *process, models []string) (*grpc.ClientConn, error) {
	if t.server == "" {
		return p.startOwnGateway(ctx, models)
	}
	if t.hardware.changed() {
		return nil, errors.New("--device and --precision are the server's to choose: give them to `medrel serve`, or leave out --server")
	}
	credentials, err := t.credentials(p.log)
	if err != nil {
		return nil, err
	}
	conn, err := rpc.Dial(t.server, credentials)
	if err != nil {
		return nil, fmt.Errorf("--server: %w", err)
	}
	p.onClose(func() { _ = conn.Close() })
	return conn, nil
}

func (t *target) credentials(log *slog.Logger) (c rpc.Credentials, err error) {
	c.Token = os.Getenv(tokenVariable)
	if t.tokenFile != "" {
		token, err := os.ReadFile(t.tokenFile)
		if err != nil {
			return c, fmt.Errorf("--token-file: %w", err)
		}
		c.Token = strings.TrimPrefix(string(token), "\uFEFF")
	}
	if c.Token = strings.TrimSpace(c.Token); strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return c, fmt.Errorf("--token-file or %s must hold one API key or token in ASCII, and nothing else", tokenVariable)
	}
	if t.tls.Given() {
		c.TLS, err = t.tls.Client(log)
	}
	return c, err
}
