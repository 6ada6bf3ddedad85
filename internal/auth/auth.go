// Package auth finds out who is calling, from an API key, an OIDC token or a
// client certificate.
package auth

import (
	"context"
	"crypto/tls"
	"log/slog"
	"strings"

	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/certs"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/reload"
)

// Options says whom a server knows.
type Options struct {
	// Callers is the path of a YAML list of Entry.
	Callers string
	OIDC    OIDC
}

// Authenticator identifies callers. The zero value takes everyone for caller.Local.
type Authenticator struct {
	callers func() directory
	tokens  *tokenVerifier
}

// New reads the callers' file, and asks the OIDC issuer where its keys are.
func New(ctx context.Context, log *slog.Logger, o Options) (a *Authenticator, err error) {
	a = &Authenticator{}
	if o.Callers != "" {
		if a.callers, err = reload.Follow(log, func() (directory, error) { return readDirectory(o.Callers) }); err != nil {
			return nil, err
		}
	}
	if o.OIDC.Issuer != "" || o.OIDC.Audience != "" {
		if a.tokens, err = o.OIDC.verifier(ctx); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// Required reports whether callers must say who they are.
func (a *Authenticator) Required() bool { return a.callers != nil || a.tokens != nil }

// Identify takes a call's Authorization header and its connection's TLS state,
// which may be nil. A header decides alone: a bad one is not made good by a certificate.
func (a *Authenticator) Identify(ctx context.Context, authorization string, state *tls.ConnectionState) (caller.Caller, error) {
	if !a.Required() {
		return caller.Local(), nil
	}
	var known directory
	if a.callers != nil {
		known = a.callers()
	}
	if authorization == "" {
		names := certs.PeerNames(state)
		for _, name := range names {
			if c, ok := known[Credential{Certificate: name}]; ok {
				return c, nil
			}
		}
		if len(names) > 0 {
			return refuse("the client certificate is valid, but names no caller that this server knows")
		}
		return refuse("this server needs an API key, a token or a client certificate")
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	switch token = strings.TrimSpace(token); {
	case !strings.EqualFold(scheme, "Bearer"):
		return refuse("the authorization header must be `Bearer` and an API key or a token")
	case a.tokens != nil && !strings.HasPrefix(token, keyPrefix):
		return a.tokens.identify(ctx, token)
	}
	if c, ok := known[Credential{KeySHA256: hashKey(token)}]; ok {
		return c, nil
	}
	return refuse("this server does not know the API key")
}

func refuse(why string) (caller.Caller, error) {
	return caller.Caller{}, fault.Unauthenticated.Errorf("%s", why)
}
