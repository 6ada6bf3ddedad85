package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"

	"github.com/spf13/pflag"

	"github.com/medrel/medrel/gateway"
	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/certs"
	"github.com/medrel/medrel/internal/loopback"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/telemetry"
)

// publicPorts is the flags that say where callers reach the gateway, and who may.
type publicPorts struct {
	listeners
	tls  certs.Files
	auth auth.Options
	rate float64
}

func (o *publicPorts) register(flags *pflag.FlagSet) {
	o.listeners.register(flags, "127.0.0.1:50051")
	o.listeners.check = o.check
	flags.StringVar(&o.http, "http", "", "the `address` for the API as JSON (default: none)")
	flags.StringVar(&o.tls.Cert, "tls-cert", "", "a PEM `file` with the certificate for --listen and --http")
	flags.StringVar(&o.tls.Key, "tls-key", "", "a PEM `file` with the key of --tls-cert")
	flags.StringVar(&o.tls.CA, "client-ca", "", "a PEM `file` of the authorities of callers' certificates")
	flags.StringVar(&o.auth.Callers, "callers", "", "a YAML `file` of callers, with their roles and their keys' hashes or certificates' names")
	flags.StringVar(&o.auth.OIDC.Issuer, "oidc-issuer", "", "the `URL` of the issuer whose tokens are accepted")
	flags.StringVar(&o.auth.OIDC.Audience, "oidc-audience", "", "the `audience` that a token must be for")
	flags.StringVar(&o.auth.OIDC.RolesClaim, "oidc-roles-claim", "roles", "the `claim` that holds medrel.extract, medrel.train or medrel.admin")
	flags.Float64Var(&o.rate, "rate-limit", 1000, "the most `calls` a second from one caller; 0 for no limit")
}

func (o *publicPorts) check() error {
	secured := o.tls.Cert != "" && (o.auth.Callers != "" || o.auth.OIDC.Issuer != "")
	for _, address := range []string{o.grpc, o.http} {
		if address != "" && !secured && !loopback.Address(address) {
			return fmt.Errorf("%q is not a loopback address, so it needs TLS (--tls-cert, --tls-key) and authentication (--callers or --oidc-issuer)", address)
		}
	}
	if o.tls.CA != "" && o.auth.Callers == "" {
		return errors.New("--client-ca needs --callers, which gives each certificate its roles")
	}
	if !(o.rate >= 0 && o.rate <= 1e9) {
		return errors.New("--rate-limit is a number of calls a second, or 0 for no limit")
	}
	return nil
}

// start makes the public servers. It calls reach only once their settings are known to be good.
func (o *publicPorts) start(ctx context.Context, p *process, reach func() (connections, error)) (s servers, err error) {
	if o.tls.Given() {
		if s.httpTLS, err = o.tls.Server(p.log, tls.VerifyClientCertIfGiven); err != nil {
			return s, fmt.Errorf("--tls-cert, --tls-key, --client-ca: %w", err)
		}
	}
	callers, err := auth.New(ctx, p.log, o.auth)
	if err != nil {
		return s, err
	}
	to, err := reach()
	if err != nil {
		return s, err
	}
	s.grpc, err = p.newGateway(to, rpc.Options{TLS: s.httpTLS, MaxCalls: int(o.maxCalls)},
		rpc.Policy{Callers: callers, Rate: o.rate, Audit: telemetry.NewLogger(os.Stdout)})
	s.http = func() (http.Handler, error) {
		conn, err := p.connect(s.grpc)
		if err != nil {
			return nil, err
		}
		return gateway.NewHTTP(ctx, s.grpc, conn, callers)
	}
	return s, err
}

// mutualTLS is the flags that secure the links between the gateway and the services.
type mutualTLS struct{ files certs.Files }

func (m *mutualTLS) register(flags *pflag.FlagSet) {
	flags.StringVar(&m.files.Cert, "internal-cert", "", "a PEM `file` with this process's certificate, for mutual TLS between services")
	flags.StringVar(&m.files.Key, "internal-key", "", "a PEM `file` with the key of --internal-cert")
	flags.StringVar(&m.files.CA, "internal-ca", "", "a PEM `file` of the authorities of every --internal-cert")
}

// check refuses to let a service listen beyond loopback without mutual TLS.
func (m *mutualTLS) check(address string) error {
	if !m.files.Given() && !loopback.Address(address) {
		return fmt.Errorf("%q is not a loopback address, so it needs --internal-cert, --internal-key and --internal-ca", address)
	}
	return nil
}

func (m *mutualTLS) complete() error {
	if m.files.Given() && (m.files.Cert == "" || m.files.Key == "" || m.files.CA == "") {
		return errors.New("--internal-cert, --internal-key and --internal-ca go together: give all three")
	}
	return nil
}

// server returns nil if there is no mutual TLS.
func (m *mutualTLS) server(log *slog.Logger) (*tls.Config, error) {
	if err := m.complete(); err != nil || !m.files.Given() {
		return nil, err
	}
	return m.files.Server(log, tls.RequireAndVerifyClientCert)
}

// client returns nil if there is no mutual TLS.
func (m *mutualTLS) client(log *slog.Logger) (func() *tls.Config, error) {
	if err := m.complete(); err != nil || !m.files.Given() {
		return nil, err
	}
	return m.files.Client(log)
}
