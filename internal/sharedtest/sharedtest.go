// Package sharedtest finds the corpora and reference results that some tests
// read. They are not part of the project.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file under $MEDREL_SHARED, an absolute path. It
// skips the test when that is unset.
func Path(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("MEDREL_SHARED")
	if root == "" {
		t.Skipf("MEDREL_SHARED is unset, so %s is not at hand", name)
	}
	return filepath.Join(root, name)
}
