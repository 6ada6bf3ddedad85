// Package ortlib finds and installs the ONNX Runtime shared library.
package ortlib

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/medrel/medrel/internal/fault"
)

// Version is the release of ONNX Runtime that Install gets.
const Version = "1.30.0"

const (
	platform = runtime.GOOS + "-" + runtime.GOARCH
	useOwn   = "set --onnxruntime (MEDREL_ONNXRUNTIME) to your own copy of the library"
)

// Find returns the absolute path of the library: own if it is set, and otherwise
// the copy that Install put under home.
func Find(home, own string) (string, error) {
	if own != "" {
		if !isFile(own) {
			return "", fault.RuntimeMissing.Errorf("there is no ONNX Runtime library at %q: "+
				"set --onnxruntime (MEDREL_ONNXRUNTIME) to the library's file, or unset it and run `medrel setup`", own)
		}
		return filepath.Abs(own)
	}
	if !isFile(installedPath(home)) {
		return "", fault.RuntimeMissing.Errorf("ONNX Runtime %s is not installed: run `medrel setup`, or %s", Version, useOwn)
	}
	return filepath.Abs(installedPath(home))
}

func installedPath(home string) string {
	name := "libonnxruntime.so"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.dylib"
	}
	return filepath.Join(home, "onnxruntime", Version+"-"+platform, name)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
