// Package certstest makes short-lived certificates for servers and clients on
// loopback, in tests and benchmarks.
package certstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/medrel/medrel/internal/certs"
)

// Write makes a new authority in dir, and returns a certificate of it for each
// name. All are valid for 127.0.0.1 too.
func Write(dir string, names ...string) (map[string]certs.Files, error) {
	ca := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	authority, caKey, err := issue(dir, "ca", ca, ca, nil)
	if err != nil {
		return nil, err
	}
	all := map[string]certs.Files{}
	for _, name := range names {
		files, _, err := issue(dir, name, &x509.Certificate{DNSNames: []string{name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, ca, caKey)
		if err != nil {
			return nil, err
		}
		files.CA = authority.Cert
		all[name] = files
	}
	return all, nil
}

// issue signs a certificate with its own key if signer is nil.
func issue(dir, name string, cert, parent *x509.Certificate, signer *ecdsa.PrivateKey) (certs.Files, *ecdsa.PrivateKey, error) {
	files := certs.Files{Cert: filepath.Join(dir, name+".crt"), Key: filepath.Join(dir, name+".key")}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return files, nil, err
	}
	if signer == nil {
		signer = key
	}
	cert.Subject = pkix.Name{CommonName: name}
	cert.NotBefore, cert.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	certDER, certErr := x509.CreateCertificate(rand.Reader, cert, parent, key.Public(), signer)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return files, key, errors.Join(certErr, keyErr,
		os.WriteFile(files.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600),
		os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
}
