package main

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/rpc"
)

func TestExtractStream(t *testing.T) {
	s := trainedUser(t).launch().ready()
	extraction := medrelv1.NewExtractionServiceClient(s.dial(rpc.Credentials{}))

	t.Run("answers in order as single calls do, and audits each document", func(t *testing.T) {
		var requests []*medrelv1.ExtractRequest
		for i := range 40 {
			requests = append(requests, tiny(strings.Repeat(note+" ", 1+(40-i)%7*5)))
			requests[i].Document.Id = fmt.Sprint(i)
		}
		requests[3].Model = "missing"
		requests[4].Document.TitleEnd = -1
		requests[5].Document.Text = strings.Repeat("a", limits.Characters+1)
		requests[6] = &medrelv1.ExtractRequest{Model: "tiny", File: &medrelv1.InputFile{Name: "two.csv", Content: []byte("text\n" + note + "\n" + note), Multiple: true}}
		failures := map[int]string{3: "UNKNOWN_MODEL", 4: "INVALID_REQUEST", 5: "LIMIT_EXCEEDED"}

		stream, err := extraction.ExtractStream(t.Context())
		require.NoError(t, err)
		// The first reply does not wait for a second request.
		require.NoError(t, stream.Send(requests[0]))
		var sending errgroup.Group
		for i, request := range requests {
			got, err := stream.Recv()
			require.NoError(t, err)
			if i == 0 {
				sending.Go(func() error {
					for _, request := range requests[1:] {
						if err := stream.Send(request); err != nil {
							return err
						}
					}
					return stream.CloseSend()
				})
			}
			assert.Equal(t, request.GetDocument().GetId(), got.GetDocumentId())
			assert.Equal(t, failures[i], got.GetFailure().GetReason())
			if want, _ := extraction.Extract(t.Context(), request); failures[i] == "" {
				assert.True(t, proto.Equal(want, got), i)
			}
		}
		require.NoError(t, sending.Wait())
		_, err = stream.Recv()
		require.ErrorIs(t, err, io.EOF)
		assert.Len(t, s.audit(`ExtractStream:document"`), len(requests)+2)
	})

	// Besides the bounds on what is in flight, the transport holds about 1 MiB each way.
	for name, c := range map[string]struct{ bytes, count, most int }{
		"holds back a sender of many requests until it reads":  {16 << 10, 600, 450},
		"holds back a sender of large requests until it reads": {2 << 20, 20, 9},
	} {
		t.Run(name, func(t *testing.T) {
			request := tiny(note)
			request.Document.Notices = []string{strings.Repeat("x", c.bytes)} // which the reply repeats
			stream, err := extraction.ExtractStream(t.Context())
			require.NoError(t, err)
			var sent atomic.Int64
			go func() {
				for sent.Load() < int64(c.count) && stream.Send(request) == nil {
					sent.Add(1)
				}
			}()
			for before := int64(-1); before < sent.Load(); time.Sleep(500 * time.Millisecond) {
				before = sent.Load()
			}
			assert.Less(t, sent.Load(), int64(c.most))
			for range c.count {
				reply, err := stream.Recv()
				require.NoError(t, err)
				require.Len(t, reply.GetRelations(), 1)
			}
		})
	}
}
