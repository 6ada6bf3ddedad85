package rpc

import (
	"context"
	"crypto/tls"
	"log/slog"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/certs"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

// PeerHeader is where a front end in this process puts the address of its client.
const PeerHeader = "medrel-peer"

// Policy says who may use the public API, and how much.
type Policy struct {
	Callers *auth.Authenticator
	// Roles returns the roles of which a caller needs one for "package.Service/Method".
	Roles func(method string) []caller.Role
	// Rate is the most calls a second from one caller, or 0 for any number.
	Rate float64
	// Audit, unless nil, gets a record of each call.
	Audit *slog.Logger
}

// NewPublicServer returns a server for callers. On a connection in memory, it
// believes a front end that has identified the caller itself.
func NewPublicServer(o Options, p Policy) *Server {
	s := newServer(o, publicAPI, limits.RequestBytes)
	s.audit, s.rates = p.Audit, newRates(p.Rate)
	s.admit = func(ctx context.Context, method string) (c caller.Caller, err error) {
		if c = caller.Forwarded(ctx); c.Name == "" || !inMemory(ctx) {
			if c, err = p.Callers.Identify(ctx, header(ctx, "authorization"), tlsState(ctx)); err != nil {
				return c, err
			}
		}
		if roles := p.Roles(method); !slices.ContainsFunc(roles, c.Has) {
			return c, fault.RoleMissing.Errorf("%s needs the role %s, which %s does not have", method, roles[0], c.Name)
		}
		return c, nil
	}
	return s
}

// NewInternalServer returns a server for the services behind the gateway, which
// believe what it says of the caller. With TLS, it admits only a peer whose
// certificate has the name gateway.
func NewInternalServer(o Options, gateway string) *Server {
	s := newServer(o, internalAPI, limits.MessageBytes)
	s.admit = func(ctx context.Context, _ string) (caller.Caller, error) {
		if o.TLS != nil && (gateway == "" || !slices.Contains(certs.PeerNames(tlsState(ctx)), gateway)) {
			return caller.Caller{}, status.Errorf(codes.Unauthenticated, "only the gateway may call this service, with a certificate that names %q", gateway)
		}
		return caller.Forwarded(ctx), nil
	}
	return s
}

func header(ctx context.Context, name string) string {
	return strings.Join(metadata.ValueFromIncomingContext(ctx, name), ",")
}

func inMemory(ctx context.Context) bool {
	p, ok := peer.FromContext(ctx)
	return ok && p.Addr.Network() == memoryNetwork
}

func peerAddress(ctx context.Context) string {
	if p, ok := peer.FromContext(ctx); ok && !inMemory(ctx) {
		return p.Addr.String()
	}
	return header(ctx, PeerHeader)
}

func tlsState(ctx context.Context) *tls.ConnectionState {
	if p, ok := peer.FromContext(ctx); ok {
		if info, ok := p.AuthInfo.(credentials.TLSInfo); ok {
			return &info.State
		}
	}
	return nil
}
