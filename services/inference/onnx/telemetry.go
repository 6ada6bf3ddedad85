package onnx

import "os"

// Microsoft's builds store a device id and report to Microsoft as they start, before
// their API can tell them not to. Only this variable prevents it, and it must be set
// before anything in the process loads the library.
func init() {
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		panic(err)
	}
}
