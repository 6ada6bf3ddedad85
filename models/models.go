// Package models holds the models that come with medrel. Each is a folder with
// only the parameters that this project trained; `medrel setup` joins them to
// their encoder.
package models

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/medrel/medrel/internal/bundle"
)

//go:embed *
var files embed.FS

// Names returns the names of the shipped models, in order.
func Names() []string {
	manifests, _ := fs.Glob(files, "*/"+bundle.ManifestFile) // Only a bad pattern fails.
	for i, path := range manifests {
		manifests[i], _, _ = strings.Cut(path, "/")
	}
	return manifests
}

// Open returns a shipped model, as `medrel train --out` wrote it.
func Open(name string) (*bundle.Bundle, error) {
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("no model named %q comes with medrel: the shipped ones are %s", name, strings.Join(Names(), ", "))
	}
	folder, err := fs.Sub(files, name)
	if err != nil {
		return nil, err
	}
	return bundle.OpenFS(folder)
}
