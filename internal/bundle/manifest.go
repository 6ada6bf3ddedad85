package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

var (
	// A file name is one path element that means the same to every file system
	// and blob store.
	fileName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)
	hexDigest = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// IsDigest reports whether s has the form of a bundle's digest.
func IsDigest(s string) bool { return hexDigest.MatchString(s) }

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// encodeManifest gives equal manifests equal bytes. protojson fixes the order of
// fields and keys, but varies its white space from build to build on purpose.
func encodeManifest(manifest *medrelv1.Manifest) ([]byte, error) {
	unstable, err := protojson.Marshal(manifest)
	if err != nil {
		return nil, fmt.Errorf("writing a model's manifest: %w", err)
	}
	var stable bytes.Buffer
	if err := json.Indent(&stable, unstable, "", "  "); err != nil {
		return nil, fmt.Errorf("writing a model's manifest: %w", err)
	}
	return append(stable.Bytes(), '\n'), nil
}

func decodeManifest(stored []byte) (*medrelv1.Manifest, error) {
	// The version is read alone first, as a newer format may change any other field.
	var head struct {
		Version int `json:"formatVersion"`
	}
	if err := json.Unmarshal(stored, &head); err != nil {
		return nil, fault.BadBundle.Errorf("the model's %s cannot be read (%v): %s", ManifestFile, err, repair)
	}
	if head.Version < 1 {
		return nil, fault.BadBundle.Errorf("not a model bundle: its %s has no formatVersion", ManifestFile)
	}
	if head.Version > FormatVersion {
		return nil, fault.BadBundle.Errorf("the model has bundle format %d, and this medrel reads formats up to %d: upgrade medrel",
			head.Version, FormatVersion)
	}

	// Unknown fields are refused: to drop one could change the model's answers.
	manifest := &medrelv1.Manifest{}
	if err := protojson.Unmarshal(stored, manifest); err != nil {
		return nil, fault.BadBundle.Errorf("the model's %s cannot be read (%v): upgrade medrel, or %s", ManifestFile, err, repair)
	}
	for name := range manifest.GetChecksums() {
		if !fileName.MatchString(name) || strings.EqualFold(name, ManifestFile) {
			return nil, fault.BadBundle.Errorf("a model cannot hold a file named %.128q: use letters, digits, '.', '_' and '-', and not %s",
				name, ManifestFile)
		}
	}
	return manifest, nil
}
