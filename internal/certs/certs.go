// Package certs turns certificate files into TLS settings that follow the files,
// so that certificates and authorities are renewed with no restart.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/medrel/medrel/internal/reload"
)

// Files names PEM files: one side's certificate and key, and the authorities that
// it trusts for the other side.
type Files struct{ Cert, Key, CA string }

// Given reports whether any file is named.
func (f Files) Given() bool { return f != Files{} }

// Client returns a function that gives the settings for a new connection. Without
// a CA, the system's authorities are trusted.
func (f Files) Client(log *slog.Logger) (func() *tls.Config, error) {
	return reload.Follow(log, f.read)
}

// Server returns a server's settings. With a CA, clients' certificates are
// checked as policy says.
func (f Files) Server(log *slog.Logger, policy tls.ClientAuthType) (*tls.Config, error) {
	if f.Cert == "" {
		return nil, errors.New("a server needs a certificate and its key")
	}
	current, err := reload.Follow(log, func() (*tls.Config, error) {
		config, err := f.read()
		if err != nil {
			return nil, err
		}
		if f.CA != "" {
			config.ClientCAs, config.ClientAuth = config.RootCAs, policy
		}
		config.NextProtos = []string{"h2", "http/1.1"}
		// A resumed session would outlive the certificates that began it.
		config.SessionTicketsDisabled = true
		return config, nil
	})
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:         tls.VersionTLS12,
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return current(), nil },
	}, nil
}

func (f Files) read() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if (f.Cert == "") != (f.Key == "") {
		return nil, errors.New("a certificate and its key go together: give both")
	}
	if f.Cert != "" {
		pair, err := tls.LoadX509KeyPair(f.Cert, f.Key)
		if err != nil {
			return nil, fmt.Errorf("reading the certificate %s and its key: %w", f.Cert, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if f.CA != "" {
		authorities, err := os.ReadFile(f.CA)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", f.CA)
		}
	}
	return config, nil
}

// PeerNames returns the URIs, DNS names and common name in the certificate of a
// connection's other side, if it showed one that was verified. state may be nil.
func PeerNames(state *tls.ConnectionState) (names []string) {
	if state == nil || len(state.VerifiedChains) == 0 {
		return nil
	}
	leaf := state.VerifiedChains[0][0]
	for _, uri := range leaf.URIs {
		names = append(names, uri.String())
	}
	return slices.Concat(names, leaf.DNSNames, []string{leaf.Subject.CommonName})
}
