package jobs_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/gateway"
	"github.com/medrel/medrel/gateway/jobs"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/intake"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

const (
	patience = time.Minute
	glance   = 10 * time.Millisecond
)

// script stands for the services, so that a test can say how each document fares.
// cmd/medrel's tests run jobs on the real ones.
type script func(context.Context, *medrelv1.Document) error

func (script) Model(_ context.Context, name string) (*medrelv1.Model, error) {
	return &medrelv1.Model{Name: name, Version: "v"}, nil
}

func (script) Knowledge(_ context.Context, digest string) (string, error) { return digest, nil }

func (s script) With(*medrelv1.Model) intake.Extract {
	return intake.Wrap(func(ctx context.Context, req *medrelv1.ExtractRequest) (*medrelv1.ExtractResponse, error) {
		return &medrelv1.ExtractResponse{DocumentId: req.GetDocument().GetId()}, s(ctx, req.GetDocument())
	})
}

func succeed(context.Context, *medrelv1.Document) error { return nil }

// replica is a gateway's JobService, and a client of it.
type replica struct {
	*testing.T
	*client.Client
	server *jobs.Server
	db     *database.DB
}

func newReplica(t *testing.T, s servertest.Storage, read script, o jobs.Options) replica {
	t.Helper()
	var err error
	if s.Database != "" {
		o.DB, err = database.OpenPostgres(t.Context(), s.Database)
	} else {
		o.DB, err = database.OpenSQLite(t.Context(), s.Home+"/medrel.db")
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = o.DB.Close() })
	o.Extractor, o.Log = read, slog.New(slog.DiscardHandler)
	o.Public = rpc.NewPublicServer(rpc.Options{Log: o.Log}, rpc.Policy{Callers: &auth.Authenticator{}, Roles: gateway.Roles})
	server, err := jobs.New(o)
	require.NoError(t, err)
	medrelv1.RegisterJobServiceServer(o.Public, server)
	conn, err := o.Public.InMemory()
	require.NoError(t, err)
	t.Cleanup(o.Public.Stop)
	t.Cleanup(func() { _ = conn.Close() })
	return replica{t, client.New(conn), server, o.DB}
}

func (r replica) work() (stop func()) {
	stop, err := r.server.Work(r.Context())
	require.NoError(r, err)
	r.Cleanup(stop)
	return stop
}

// documents have their positions for ids.
func documents(count int, text string) []*medrelv1.Document {
	all := make([]*medrelv1.Document, count)
	for i := range all {
		all[i] = &medrelv1.Document{Id: fmt.Sprint(i), Text: text}
	}
	return all
}

func (r replica) create(requestID string) *medrelv1.Job {
	r.Helper()
	reply, err := r.Jobs.CreateJob(r.Context(), &medrelv1.CreateJobRequest{RequestId: requestID})
	require.NoError(r, err)
	return reply.GetJob()
}

func (r replica) submit(all []*medrelv1.Document) (id string) {
	r.Helper()
	job, err := r.SubmitJob(r.Context(), r.create("").GetId(), slices.Values(all))
	require.NoError(r, err)
	return job.GetId()
}

func (r replica) get(id string) *medrelv1.Job {
	r.Helper()
	reply, err := r.Jobs.GetJob(r.Context(), &medrelv1.GetJobRequest{Id: id})
	require.NoError(r, err)
	return reply.GetJob()
}

// failures waits for a job, checks that each document has one result, and returns the reasons by position.
func (r replica) failures(id string) map[int64]string {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	reasons, next := map[int64]string{}, int64(0)
	require.NoError(r, r.JobResults(ctx, id, false, func(reply *medrelv1.ExportResultsResponse) error {
		require.Equal(r, next, reply.GetPosition())
		require.Equal(r, fmt.Sprint(next), reply.GetResult().GetDocumentId())
		if failure := reply.GetResult().GetFailure(); failure != nil {
			reasons[next] = failure.GetReason()
		}
		next++
		return nil
	}))
	require.Equal(r, r.get(id).GetSubmitted(), next)
	return reasons
}
