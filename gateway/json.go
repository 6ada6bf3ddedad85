package gateway

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"net/http"
	"regexp"
	"strconv"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

// strictJSON refuses an unknown field, and anything after the request: either would go unread.
type strictJSON struct{ *runtime.JSONPb }

func newJSON() strictJSON {
	// An index of 0 is a value like any other to a reader of JSON.
	return strictJSON{&runtime.JSONPb{EmitDefaultValues: true}}
}

func (strictJSON) NewDecoder(body io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(request any) error {
		data, err := io.ReadAll(body)
		if err != nil || len(data) == 0 {
			return cmp.Or(err, io.EOF)
		}
		return protojson.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), request.(proto.Message))
	})
}

// A decoder's message quotes the request. These match the parts of it that do not.
var (
	jsonProblem  = regexp.MustCompile(`unknown field|duplicate field|invalid UTF-8|invalid value|unexpected EOF|syntax error`)
	jsonPosition = regexp.MustCompile(`\(line \d+:\d+\)`)
)

// unreadable returns the fault to show for a request that could not be made a call,
// and nil for the error of a call.
func unreadable(err error) error {
	cause := status.Convert(err)
	if cause.Code() != codes.InvalidArgument || fault.ReasonOf(err) != "" {
		return nil //nolint:nilerr // the error is not one to replace
	}
	if cause.Message() == new(http.MaxBytesError).Error() {
		return fault.LimitExceeded.Errorf("a request may have %d bytes: split it", limits.RequestBytes)
	}
	problem := cmp.Or(jsonProblem.FindString(cause.Message()), "invalid value")
	if position := jsonPosition.FindString(cause.Message()); position != "" {
		problem += " " + position
	}
	return fault.InvalidRequest.Errorf("the request is not JSON of this method's form: %s", problem)
}

// writeError writes a google.rpc.Status.
func writeError(w http.ResponseWriter, err error) {
	cause := status.Convert(err)
	if pause := fault.RetryAfter(err); pause > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(pause.Seconds()))))
	}
	if cause.Code() == codes.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(runtime.HTTPStatusFromCode(cause.Code()))
	// If either fails, the status line has said what matters.
	body, _ := protojson.Marshal(cause.Proto())
	_, _ = w.Write(body)
}
