package gateway

import (
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/intake"
	"github.com/medrel/medrel/internal/ordered"
	"github.com/medrel/medrel/internal/rpc"
)

// A stream takes no further request while this many are unanswered, or this many
// bytes of them. A larger request goes alone.
var streamRequests = max(16, 4*runtime.GOMAXPROCS(0))

const streamBytes = 4 << 20

// exchange is one request of a stream, and then its reply.
type exchange struct {
	request *medrelv1.ExtractRequest
	// invalid is why the request breaks its contract, if it does.
	invalid error
	bytes   int64
	reply   *medrelv1.ExtractResponse
}

// ExtractStream answers each request in order, with a result or its failure.
func (g *Gateway) ExtractStream(stream medrelv1.ExtractionService_ExtractStreamServer) error {
	ctx, room := stream.Context(), semaphore.NewWeighted(streamBytes)
	receive := func(yield func(*exchange, error) bool) {
		for {
			e := &exchange{request: &medrelv1.ExtractRequest{}}
			err := stream.RecvMsg(e.request)
			if errors.Is(err, io.EOF) {
				return
			}
			if errors.Is(err, fault.InvalidRequest) {
				e.invalid, err = err, nil
			}
			if err == nil {
				e.bytes = min(int64(proto.Size(e.request)), streamBytes)
				err = room.Acquire(ctx, e.bytes)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
	for e, err := range ordered.Map(ctx, receive, streamRequests, g.answer) {
		if err != nil {
			return err
		}
		if err := stream.Send(e.reply); err != nil {
			return err
		}
		room.Release(e.bytes)
	}
	return nil
}

func (g *Gateway) answer(ctx context.Context, e *exchange) (*exchange, error) {
	err := rpc.Document(ctx, func(ctx context.Context) (err error) {
		if e.invalid != nil {
			return e.invalid
		}
		e.reply, err = g.Extract(ctx, e.request)
		return err
	})
	if err != nil {
		e.reply = intake.Refused(e.request, err)
	}
	return e, nil
}
