//go:build servers

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/rpc"
)

const (
	streamBatch = 8
	jobSize     = 40
)

// load is a pipeline that streams and one that submits jobs, each as docs/jobs.md tells
// it to. Either ends with an error if a document is lost, repeated or answered wrongly.
type load struct {
	user
	conn *grpc.ClientConn
	// pause is between two batches of a stream.
	pause          time.Duration
	streamed, jobs atomic.Int64
	group          *errgroup.Group
	failed         context.Context
	ending         atomic.Bool
}

func startLoad(gateway *server, pause time.Duration) *load {
	l := &load{user: gateway.user, conn: gateway.dial(rpc.Credentials{}), pause: pause}
	l.group, l.failed = errgroup.WithContext(l.Context())
	for _, work := range []func(context.Context) error{l.stream, l.job} {
		l.group.Go(func() error {
			for !l.ending.Load() {
				if err := work(l.failed); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return l
}

// goesOn waits until both pipelines have finished work that they began after the call.
func (l *load) goesOn(after string) {
	l.Helper()
	streamed, jobs, began := l.streamed.Load(), l.jobs.Load(), time.Now()
	for l.streamed.Load() < streamed+2*streamBatch || l.jobs.Load() < jobs+2 {
		require.NoError(l, context.Cause(l.failed), after)
		require.Less(l, time.Since(began), patience, "after %s, %d documents were streamed and %d jobs done",
			after, l.streamed.Load()-streamed, l.jobs.Load()-jobs)
		time.Sleep(glance)
	}
	l.Logf("%s: recovered in %.1f s", after, time.Since(began).Seconds())
}

func (l *load) end() {
	l.Helper()
	l.ending.Store(true)
	require.NoError(l, l.group.Wait())
	l.Logf("%d documents were streamed, and %d read in jobs", l.streamed.Load(), jobSize*l.jobs.Load())
}

func numbered(first int64, count int) (documents []*medrelv1.Document) {
	for i := range int64(count) {
		documents = append(documents, &medrelv1.Document{Id: strconv.FormatInt(first+i, 10), Text: note})
	}
	return documents
}

func checkAnswer(doc *medrelv1.Document, got *medrelv1.ExtractResponse) error {
	if got.GetDocumentId() != doc.GetId() || len(got.GetRelations()) != 1 {
		return fmt.Errorf("document %s got the answer %v", doc.GetId(), got)
	}
	return nil
}

// stream sends a batch, and again what is left of it for as long as the server says to.
func (l *load) stream(ctx context.Context) error {
	for left := numbered(l.streamed.Load(), streamBatch); len(left) > 0; {
		var err error
		if left, err = l.streamOnce(ctx, left); err != nil && status.Code(err) != codes.Unavailable {
			return fmt.Errorf("the stream: %w", err)
		}
		if err := rpc.Pause(ctx, l.pause); err != nil {
			return err
		}
	}
	l.streamed.Add(streamBatch)
	return nil
}

func (l *load) streamOnce(ctx context.Context, documents []*medrelv1.Document) (left []*medrelv1.Document, _ error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stream, err := medrelv1.NewExtractionServiceClient(l.conn).ExtractStream(ctx)
	if err != nil {
		return documents, err
	}
	for _, doc := range documents {
		// Recv says why a send failed.
		_ = stream.Send(&medrelv1.ExtractRequest{Model: "tiny", Document: doc})
	}
	_ = stream.CloseSend()
	for i, doc := range documents {
		got, err := stream.Recv()
		if err != nil {
			return append(left, documents[i:]...), err
		}
		if codes.Code(got.GetFailure().GetCode()) == codes.Unavailable {
			left = append(left, doc)
		} else if err := checkAnswer(doc, got); err != nil {
			return nil, err
		}
	}
	extra, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return left, nil
	} else if err == nil {
		err = fmt.Errorf("an answer too many: %v", extra)
	}
	return left, err
}

// job submits a job and reads its results.
func (l *load) job(ctx context.Context) error {
	c, documents := client.New(l.conn), numbered(0, jobSize)
	create := &medrelv1.CreateJobRequest{RequestId: fmt.Sprint("load-", l.jobs.Load()), Settings: &medrelv1.JobSettings{Model: "tiny"}}
	created, err := c.Jobs.CreateJob(ctx, create)
	if status.Code(err) == codes.Unavailable {
		return rpc.Pause(ctx, l.pause)
	}
	if err == nil {
		_, err = c.SubmitJob(ctx, created.GetJob().GetId(), slices.Values(documents))
	}
	if err == nil {
		err = c.JobResults(ctx, created.GetJob().GetId(), false, func(result *medrelv1.ExportResultsResponse) error {
			if len(documents) == 0 {
				return fmt.Errorf("a result too many: %v", result)
			}
			doc := documents[0]
			documents = documents[1:]
			return checkAnswer(doc, result.GetResult())
		})
	}
	if err != nil || len(documents) > 0 {
		return fmt.Errorf("a job, with %d results to come: %w", len(documents), err)
	}
	l.jobs.Add(1)
	return rpc.Pause(ctx, jobSize/streamBatch*l.pause)
}

// metric reads one of a server's that has no labels.
func (s *server) metric(name string) float64 {
	s.Helper()
	match := regexp.MustCompile(`(?m)^` + name + ` (.+)$`).FindStringSubmatch(s.probe("/metrics").body)
	require.NotNil(s, match, name)
	value, err := strconv.ParseFloat(match[1], 64)
	require.NoError(s, err)
	return value
}

func (s *server) mebibytes() float64 { return s.metric("process_resident_memory_bytes") / (1 << 20) }
