package fault

import (
	"errors"
	"strings"

	"google.golang.org/grpc/status"
)

// Message returns an error's text without gRPC's "rpc error: code = ...".
func Message(err error) string {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if remote, ok := cause.(interface{ GRPCStatus() *status.Status }); ok {
			return strings.Replace(err.Error(), cause.Error(), remote.GRPCStatus().Message(), 1)
		}
	}
	return err.Error()
}
