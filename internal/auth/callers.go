package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/medrel/medrel/internal/caller"
)

const keyPrefix = "medrel_"

var (
	// A name has no colon, so it is never that of a token's subject.
	callerName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,127}$`)
	keyHash    = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Entry gives roles to whoever has a credential. Entries may share a name, so that
// a caller can have an old key and a new one.
type Entry struct {
	Name       string        `yaml:"name"`
	Roles      []caller.Role `yaml:"roles,flow"`
	Credential `yaml:",inline"`
}

// Credential has one field set.
type Credential struct {
	// KeySHA256 is the hash of an API key, in hexadecimal.
	KeySHA256 string `yaml:"key_sha256,omitempty"`
	// Certificate is a URI, DNS name or common name in a client certificate.
	Certificate string `yaml:"certificate,omitempty"`
}

// NewKey returns a random API key and the entry that admits it.
func NewKey(name string, roles []caller.Role) (key string, entry Entry, err error) {
	key = keyPrefix + rand.Text()
	entry = Entry{Name: name, Roles: roles, KeySHA256: hashKey(key)}
	return key, entry, entry.check()
}

// hashKey needs no salt and no slowness: a key has 128 random bits.
func hashKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

func (e Entry) check() error {
	unknown := func(role caller.Role) bool { return !slices.Contains(caller.Roles(), role) }
	switch {
	case !callerName.MatchString(e.Name) || e.Name == caller.Local().Name:
		return fmt.Errorf("a caller's name is letters, digits and . _ @ -, and not %q", caller.Local().Name)
	case len(e.Roles) == 0 || slices.ContainsFunc(e.Roles, unknown):
		return fmt.Errorf("give %s one or more of the roles %v", e.Name, caller.Roles())
	case (e.KeySHA256 == "") == (e.Certificate == ""):
		return fmt.Errorf("give %s either key_sha256 or certificate", e.Name)
	case e.KeySHA256 != "" && (!keyHash.MatchString(e.KeySHA256) || e.KeySHA256 == hashKey("")):
		return fmt.Errorf("the key_sha256 of %s is not the hash of a key: `medrel key` makes one", e.Name)
	}
	return nil
}

type directory map[Credential]caller.Caller

func readDirectory(path string) (directory, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	known := directory{}
	for {
		var entries []Entry
		if err := decoder.Decode(&entries); errors.Is(err, io.EOF) {
			return known, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s is not a list of callers: %w", path, err)
		}
		for _, entry := range entries {
			entry.KeySHA256 = strings.ToLower(entry.KeySHA256)
			if err := entry.check(); err != nil {
				return nil, fmt.Errorf("%s: entry %d: %w", path, len(known)+1, err)
			}
			if other, taken := known[entry.Credential]; taken {
				return nil, fmt.Errorf("%s: %s and %s have the same key or certificate", path, other.Name, entry.Name)
			}
			known[entry.Credential] = caller.Caller{Name: entry.Name, Roles: entry.Roles}
		}
	}
}
