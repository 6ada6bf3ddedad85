package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/loopback"
)

// rolePrefix keeps an issuer's own "admin" from being medrel's.
const rolePrefix = "medrel."

// OIDC says which tokens are accepted.
type OIDC struct {
	Issuer, Audience string
	// RolesClaim names the claim with the roles. Dots lead into nested claims.
	RolesClaim string
}

type tokenVerifier struct {
	verifier   *oidc.IDTokenVerifier
	rolesClaim string
}

func (o OIDC) verifier(ctx context.Context) (*tokenVerifier, error) {
	if o.Issuer == "" || o.Audience == "" {
		return nil, errors.New("OIDC needs both an issuer and an audience")
	}
	if issuer, err := url.Parse(o.Issuer); err != nil || issuer.Scheme != "https" && !loopback.Host(issuer.Hostname()) {
		return nil, fmt.Errorf("the OIDC issuer %q is not an https URL", o.Issuer)
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second}), o.Issuer)
	if err != nil {
		return nil, fmt.Errorf("asking the OIDC issuer for its settings: %w", err)
	}
	return &tokenVerifier{provider.Verifier(&oidc.Config{ClientID: o.Audience}), o.RolesClaim}, nil
}

func (v *tokenVerifier) identify(ctx context.Context, raw string) (caller.Caller, error) {
	token, err := v.verifier.Verify(ctx, raw)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return refuse("the token has expired")
	}
	var claims map[string]any
	if err != nil || token.Subject == "" || token.Claims(&claims) != nil {
		return refuse("the token cannot be verified: check its issuer, audience, subject and signature")
	}
	c, granted := caller.Caller{Name: "oidc:" + token.Subject}, words(claims, v.rolesClaim)
	for _, role := range caller.Roles() {
		if slices.Contains(granted, rolePrefix+string(role)) {
			c.Roles = append(c.Roles, role)
		}
	}
	return c, nil
}

// words returns the strings in a claim that is a list, or is one string as `scope` is.
func words(claims map[string]any, name string) (all []string) {
	switch value := claims[name].(type) {
	case string:
		return strings.Fields(value)
	case []any:
		for _, item := range value {
			if word, ok := item.(string); ok {
				all = append(all, word)
			}
		}
		return all
	}
	outer, rest, _ := strings.Cut(name, ".")
	if nested, ok := claims[outer].(map[string]any); ok {
		return words(nested, rest)
	}
	return nil
}
