// Package jobs serves JobService, and works its jobs. All of a job is in the
// database, so any number of gateways may share the work, and any may die.
package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/intake"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/rpc"
)

// DefaultRetention is how long a job is kept once it has no work to do.
const DefaultRetention = 7 * 24 * time.Hour

// pollInterval is how soon a replica sees what another has done.
const pollInterval = 200 * time.Millisecond

// Extractor reads documents. It is the gateway.
type Extractor interface {
	// Model returns the version that a name or digest stands for now.
	Model(ctx context.Context, name string) (*medrelv1.Model, error)
	// Knowledge returns the digest of the snapshot that a reference stands for now, or "" for none.
	Knowledge(ctx context.Context, reference string) (string, error)
	// With answers requests with one version, whatever model they name. It needs no
	// database, so their snapshot must be a digest that Knowledge returned.
	With(model *medrelv1.Model) intake.Extract
}

// Options are what jobs are worked with. A number that is zero has its default.
type Options struct {
	DB        *database.DB
	Extractor Extractor
	// Public keeps the record of each document.
	Public *rpc.Server
	// Concurrency is the most documents of all jobs that this process reads at once.
	// The default is half of what an inference service on these cores takes.
	Concurrency      int
	Retention, Lease time.Duration
	Log              *slog.Logger
}

// Server implements JobService.
type Server struct {
	medrelv1.UnimplementedJobServiceServer
	options Options
	db      *database.DB
	queue   *database.Queue
	slots   *semaphore.Weighted
	// scrubbed is false while the database's log may hold text that was deleted.
	scrubbed  atomic.Bool
	scrubbing sync.Mutex
	// stopping ends the calls that wait, which would else hold up a server that drains.
	stopping chan struct{}
}

// New returns a server that takes jobs, and works them after Work.
func New(o Options) (_ *Server, err error) {
	o.Concurrency, o.Retention = cmp.Or(o.Concurrency, 2*runtime.GOMAXPROCS(0)), cmp.Or(o.Retention, DefaultRetention)
	s := &Server{options: o, db: o.DB, slots: semaphore.NewWeighted(int64(o.Concurrency)), stopping: make(chan struct{})}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.step))
	s.queue, err = s.db.Queue(database.QueueOptions{
		Workers: workers, Lease: o.Lease, Log: o.Log,
		Queues: map[string]river.QueueConfig{queueName: {MaxWorkers: stepsAtOnce, FetchCooldown: time.Millisecond, FetchPollInterval: pollInterval}},
	})
	return s, err
}

// Work reads documents and erases what has expired, until ctx ends or stop is
// called. It then commits the results that it has, which stop waits for.
func (s *Server) Work(ctx context.Context) (stop func(), err error) {
	stopQueue, err := s.queue.Work(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() {
		s.keepTidy(ctx)
		close(s.stopping)
		stopQueue()
		_ = s.scrub(context.WithoutCancel(ctx)) // The next start scrubs too.
	})
	return func() {
		cancel()
		working.Wait()
	}, nil
}

// CreateJob makes an open job, or returns the one that has the request's id.
func (s *Server) CreateJob(ctx context.Context, req *medrelv1.CreateJobRequest) (*medrelv1.CreateJobResponse, error) {
	settings := cmp.Or(req.GetSettings(), &medrelv1.JobSettings{})
	if format := settings.GetOutputFormat(); format != "" {
		if _, err := formats.NewWriter(io.Discard, format); err != nil {
			return nil, err
		}
	}
	model, err := s.options.Extractor.Model(ctx, settings.GetModel())
	if err != nil {
		return nil, err
	}
	snapshot, err := s.options.Extractor.Knowledge(ctx, settings.GetKnowledge().GetSnapshot())
	if err != nil {
		return nil, err
	}
	settings.Model = model.GetName()
	j := &job{owner: caller.From(ctx).Name, Job: &medrelv1.Job{
		Id: uuid.Must(uuid.NewV7()).String(), RequestId: req.GetRequestId(), State: open, Settings: settings,
		ModelVersion: model.GetVersion(), KnowledgeVersion: snapshot, CreateTime: timestamppb.Now(), Retention: durationpb.New(s.options.Retention),
	}}
	j.settle()
	err = s.db.Transact(ctx, "jobs of "+j.owner, func(tx *sql.Tx) error {
		if err := knowledge.Hold(ctx, s.db, tx, snapshot); err != nil {
			return err
		}
		earlier, err := scanJob(tx.QueryRowContext(ctx, selectJobs+`WHERE owner = $1 AND request_id = $2`, j.owner, req.GetRequestId()))
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return j.save(ctx, tx)
		case err != nil:
			return err
		case earlier.expired():
			if err := s.db.Lock(ctx, tx, topic(earlier.GetId())); err != nil {
				return err
			}
			earlier.retire()
			if err := earlier.save(ctx, tx); err != nil {
				return err
			}
			return j.save(ctx, tx)
		case !proto.Equal(earlier.GetSettings(), settings):
			return fault.Conflict.Errorf("the request id is that of job %s, which has other settings: give a new one", earlier.GetId())
		}
		j = earlier
		return nil
	})
	rpc.Note(ctx, "job", j.GetId())
	rpc.Note(ctx, "model_version", j.GetModelVersion())
	return &medrelv1.CreateJobResponse{Job: j.Job}, err
}

// GetJob returns a job.
func (s *Server) GetJob(ctx context.Context, req *medrelv1.GetJobRequest) (*medrelv1.GetJobResponse, error) {
	j, err := readOwn(ctx, s.db.Reader, req.GetId())
	if err != nil {
		return nil, err
	}
	return &medrelv1.GetJobResponse{Job: j.Job}, nil
}

// ListJobs returns a page of the caller's jobs.
func (s *Server) ListJobs(ctx context.Context, req *medrelv1.ListJobsRequest) (*medrelv1.ListJobsResponse, error) {
	page, err := database.All(ctx, s.db.Reader, scanJob, selectJobs+`WHERE owner = $1 AND ($2 = '' OR id < $2) ORDER BY id DESC LIMIT $3`,
		caller.From(ctx).Name, req.GetPageToken(), database.PageSize(req.GetPageSize()))
	reply := &medrelv1.ListJobsResponse{NextPageToken: database.NextPage(page, req.GetPageSize(), (*job).GetId)}
	for _, j := range page {
		if !j.expired() {
			reply.Jobs = append(reply.Jobs, j.Job)
		}
	}
	return reply, err
}

// RetryJob sets aside the failures whose inputs were kept.
func (s *Server) RetryJob(ctx context.Context, req *medrelv1.RetryJobRequest) (*medrelv1.RetryJobResponse, error) {
	rpc.Note(ctx, "job", req.GetId())
	j, err := s.change(ctx, req.GetId(), func(tx *sql.Tx, j *job) error {
		switch {
		case j.GetState() == cancelled:
			return fault.Conflict.Errorf("the job was cancelled, and its documents are erased: submit them as a new job")
		case j.GetRetryable() == 0:
			return nil
		case j.GetState() != done:
			return fault.Conflict.Errorf("the job is not done yet: retry it when it is")
		}
		j.State, j.Failed, j.Retryable = running, j.GetFailed()-j.GetRetryable(), 0
		j.Retries++
		j.settle()
		if _, err := tx.ExecContext(ctx, `UPDATE job_batches SET state = $1 WHERE job_id = $2 AND state = $3`, waiting, j.GetId(), retryable); err != nil {
			return err
		}
		return s.dispatch(ctx, tx, j)
	})
	return &medrelv1.RetryJobResponse{Job: j}, err
}

// CancelJob ends a job, and returns once its inputs are erased.
func (s *Server) CancelJob(ctx context.Context, req *medrelv1.CancelJobRequest) (*medrelv1.CancelJobResponse, error) {
	j, err := s.erase(ctx, req.GetId(), func(j *job) {
		if !j.ended() {
			j.State, j.Retryable = cancelled, 0
			j.settle()
			j.tidyAt.Int64 = 0
		}
	})
	return &medrelv1.CancelJobResponse{Job: j}, err
}

// DeleteJob returns once a job is erased.
func (s *Server) DeleteJob(ctx context.Context, req *medrelv1.DeleteJobRequest) (*medrelv1.DeleteJobResponse, error) {
	_, err := s.erase(ctx, req.GetId(), (*job).retire)
	return &medrelv1.DeleteJobResponse{}, err
}
