package auth_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/reload"
)

var quiet = slog.New(slog.DiscardHandler)

func TestTokens(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	otherKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "1", Algorithm: oidc.RS256}}}
	issuer := httptest.NewServer(provider)
	defer issuer.Close()
	provider.SetIssuer(issuer.URL)
	a, err := auth.New(t.Context(), quiet, auth.Options{OIDC: auth.OIDC{Issuer: issuer.URL, Audience: "medrel", RolesClaim: "realm.roles"}})
	require.NoError(t, err)

	type claims = map[string]any
	identify := func(signer *rsa.PrivateKey, changes claims) (caller.Caller, error) {
		all := claims{
			"iss": issuer.URL, "aud": "medrel", "sub": "7", "exp": time.Now().Add(time.Hour).Unix(),
			"realm": claims{"roles": []string{"admin", "medrel.train"}},
		}
		maps.Copy(all, changes)
		payload, err := json.Marshal(all)
		require.NoError(t, err)
		return a.Identify(t.Context(), "bearer "+oidctest.SignIDToken(signer, "1", oidc.RS256, string(payload)), nil)
	}
	who, err := identify(key, nil)
	require.NoError(t, err)
	assert.Equal(t, caller.Caller{Name: "oidc:7", Roles: []caller.Role{caller.Train}}, who)
	who, err = identify(key, claims{"realm.roles": "openid medrel.extract"})
	require.NoError(t, err)
	assert.Equal(t, []caller.Role{caller.Extract}, who.Roles)

	for _, change := range []claims{{"aud": "other"}, {"iss": issuer.URL + "/other"}, {"exp": 1}, {"exp": nil}, {"sub": ""}} {
		_, err := identify(key, change)
		require.ErrorIs(t, err, fault.Unauthenticated, change)
	}
	_, err = identify(otherKey, nil)
	require.ErrorIs(t, err, fault.Unauthenticated)
}

func TestAFaultyListOfCallersIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "callers.yaml")
	for cause, text := range map[string]string{
		"field role not found":   "- {name: a, role: admin, certificate: a}",
		"one or more of the":     "- {name: a, roles: [root], certificate: a}",
		"either key_sha256":      "- {name: a, roles: [admin]}",
		"not the hash of a key":  "- {name: a, roles: [admin], key_sha256: medrel_KEY}",
		`and not "local"`:        "- {name: local, roles: [admin], certificate: a}",
		"a and b have the same ": "- {name: a, roles: [train], certificate: a}\n---\n- {name: b, roles: [admin], certificate: a}",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := auth.New(t.Context(), quiet, auth.Options{Callers: path})
		require.ErrorContains(t, err, cause)
	}
}

func TestABrokenListChangesNothingAndAnEmptyOneAdmitsNoOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key, entry, err := auth.NewKey("a", []caller.Role{caller.Extract})
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "callers.yaml")
		require.NoError(t, os.WriteFile(path, []byte("- {name: a, roles: [extract], key_sha256: "+entry.KeySHA256+"}"), 0o600))
		a, err := auth.New(t.Context(), quiet, auth.Options{Callers: path})
		require.NoError(t, err)
		after := func(text string) error {
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			time.Sleep(reload.Interval)
			_, err := a.Identify(t.Context(), "Bearer "+key, nil)
			return err
		}
		require.NoError(t, after("- {name"))
		require.ErrorIs(t, after(""), fault.Unauthenticated)
	})
}
