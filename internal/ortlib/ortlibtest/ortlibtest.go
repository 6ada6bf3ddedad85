// Package ortlibtest gives tests the real ONNX Runtime library.
package ortlibtest

import (
	"os"
	"testing"

	"github.com/medrel/medrel/internal/home"
	"github.com/medrel/medrel/internal/ortlib"
)

// Path returns $MEDREL_ONNXRUNTIME, or else the library under $MEDREL_HOME or the
// default home. Call it before a test changes those variables.
func Path(t testing.TB) string {
	t.Helper()
	own, dir := os.Getenv("MEDREL_ONNXRUNTIME"), os.Getenv("MEDREL_HOME")
	if own == "" && dir == "" {
		var err error
		if dir, err = home.Default(); err != nil {
			t.Fatal(err)
		}
	}
	path, err := ortlib.Find(dir, own)
	if err != nil {
		t.Fatalf("this test needs ONNX Runtime, which `make test` installs: %v", err)
	}
	return path
}
