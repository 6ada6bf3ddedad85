// Package service serves TrainingService, and works its jobs. Any number of
// replicas may share one registry; each trains one model at a time.
package service

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/assets"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/scratch"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/trainer/publish"
	"github.com/medrel/medrel/trainer/recipe"
)

const (
	watchInterval = 250 * time.Millisecond
	sweepInterval = time.Hour
)

// Options are what a trainer works with.
type Options struct {
	Registry *registry.Registry
	// Runtime is the path of the ONNX Runtime library.
	Runtime string
	// Device is the one to train on, as learner.ChooseDevice gave it.
	Device onnx.Device
	Serve  publish.Serve
	// Lease is database.DefaultLease if zero.
	Lease time.Duration
	Log   *slog.Logger
}

// Server implements TrainingService.
type Server struct {
	medrelv1.UnimplementedTrainingServiceServer
	options Options
	db      *database.DB
	assets  assets.Store
	queue   *database.Queue
	// stopping ends the watches, which would else hold up a server that drains.
	stopping chan struct{}
}

// New returns a server that takes jobs, and works them after Work.
func New(o Options) (_ *Server, err error) {
	s := &Server{options: o, db: o.Registry.DB, assets: assets.Store{DB: o.Registry.DB, Blobs: o.Registry.Blobs}, stopping: make(chan struct{})}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{server: s})
	s.queue, err = s.db.Queue(database.QueueOptions{
		Workers: workers, Queues: map[string]river.QueueConfig{queueName: {MaxWorkers: 1}}, Lease: o.Lease, Log: o.Log,
	})
	return s, err
}

// Work trains until ctx ends or stop is called. It then saves a checkpoint and
// leaves the job to another replica, which stop waits for.
func (s *Server) Work(ctx context.Context) (stop func(), err error) {
	scratch.Sweep()
	stopQueue, err := s.queue.Work(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() {
		defer stopQueue()
		defer close(s.stopping)
		for tidy := true; tidy; tidy = rpc.Pause(ctx, sweepInterval) == nil {
			if err := s.assets.Sweep(ctx); err != nil && ctx.Err() == nil {
				s.options.Log.WarnContext(ctx, "cannot delete unfinished uploads", "cause", err)
			}
		}
	})
	return func() {
		cancel()
		working.Wait()
	}, nil
}

// CreateTrainingJob checks a recipe against its assets, and queues it.
func (s *Server) CreateTrainingJob(ctx context.Context, req *medrelv1.CreateTrainingJobRequest) (*medrelv1.CreateTrainingJobResponse, error) {
	j, err := s.plan(ctx, req)
	if err != nil {
		return nil, err
	}
	err = s.db.Transact(ctx, topic, func(tx *sql.Tx) error {
		earlier, err := scanJob(tx.QueryRowContext(ctx, selectJobs+`WHERE owner = $1 AND request_id = $2`, j.GetOwner(), req.GetRequestId()))
		switch {
		case errors.Is(err, sql.ErrNoRows):
		case err != nil:
			return err
		case earlier.recipe != j.recipe || earlier.GetCorpus() != j.GetCorpus() || earlier.GetEncoder() != j.GetEncoder():
			return fault.Conflict.Errorf("request_id is that of job %s, which has another recipe or other assets", earlier.GetId())
		default:
			j = earlier
			return nil
		}
		if err := insertJob(ctx, tx, j, req.GetRequestId()); err != nil {
			return err
		}
		_, err = s.queue.InsertTx(ctx, tx, args{ID: j.GetId()}, nil)
		return err
	})
	return &medrelv1.CreateTrainingJobResponse{Job: j.TrainingJob}, err
}

func (s *Server) plan(ctx context.Context, req *medrelv1.CreateTrainingJobRequest) (*job, error) {
	r, err := parseRecipe(req.GetRecipe())
	if err != nil {
		return nil, err
	}
	corpus, err := s.asset(ctx, req.GetCorpus(), medrelv1.AssetKind_ASSET_KIND_CORPUS)
	if err != nil {
		return nil, err
	}
	for _, name := range r.Files() {
		name = path.Clean(name)
		if !slices.ContainsFunc(corpus.GetFiles(), func(f *medrelv1.File) bool { return name == "." || strings.HasPrefix(f.GetPath()+"/", name+"/") }) {
			return nil, fault.InvalidRequest.Errorf("the recipe names %.200q, which the corpus does not hold", name)
		}
	}
	encoder, err := s.encoder(ctx, r, req.GetEncoder())
	if err != nil {
		return nil, err
	}
	c := caller.From(ctx)
	return &job{
		TrainingJob: &medrelv1.TrainingJob{
			Id: uuid.Must(uuid.NewV7()).String(), Owner: c.Name, State: queued, Model: r.Name,
			Corpus: req.GetCorpus(), Encoder: req.GetEncoder(), CreateTime: timestamppb.Now(),
		},
		recipe: req.GetRecipe(), corpusID: corpus.ID, encoderID: encoder.ID, byAdmin: c.Has(caller.Admin),
	}, nil
}

func parseRecipe(text string) (*recipe.Recipe, error) {
	r, err := recipe.Parse([]byte(text))
	if err == nil {
		err = r.CheckPortable()
	}
	if err != nil {
		return nil, fault.InvalidRequest.Errorf("recipe: %.1000s", err.Error())
	}
	return r, nil
}

func (s *Server) asset(ctx context.Context, digest string, kind medrelv1.AssetKind) (assets.Copy, error) {
	found, err := s.assets.Get(ctx, digest)
	if err == nil && found.GetKind() != kind {
		err = fault.InvalidRequest.Errorf("%s: the asset %.12s is of the kind %s", assets.KindName(kind), digest, assets.KindName(found.GetKind()))
	}
	return found, err
}

func (s *Server) get(ctx context.Context, id string) (*job, error) {
	j, err := readJob(ctx, s.db.Reader, id)
	if err == nil && !j.visibleTo(caller.From(ctx)) {
		return nil, unknownJob(id)
	}
	return j, err
}

// GetTrainingJob returns a job.
func (s *Server) GetTrainingJob(ctx context.Context, req *medrelv1.GetTrainingJobRequest) (*medrelv1.GetTrainingJobResponse, error) {
	j, err := s.get(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	return &medrelv1.GetTrainingJobResponse{Job: j.TrainingJob}, nil
}

// ListTrainingJobs returns a page of jobs.
func (s *Server) ListTrainingJobs(ctx context.Context, req *medrelv1.ListTrainingJobsRequest) (*medrelv1.ListTrainingJobsResponse, error) {
	c := caller.From(ctx)
	page, err := database.All(ctx, s.db.Reader, scanJob, selectJobs+`WHERE (owner = $1 OR $2) AND ($3 = '' OR id < $3) ORDER BY id DESC LIMIT $4`,
		c.Name, c.Has(caller.Admin), req.GetPageToken(), database.PageSize(req.GetPageSize()))
	reply := &medrelv1.ListTrainingJobsResponse{NextPageToken: database.NextPage(page, req.GetPageSize(), (*job).GetId)}
	for _, j := range page {
		reply.Jobs = append(reply.Jobs, j.TrainingJob)
	}
	return reply, err
}

// WatchTrainingJob follows a job in the database, whichever replica works it.
func (s *Server) WatchTrainingJob(req *medrelv1.WatchTrainingJobRequest, stream medrelv1.TrainingService_WatchTrainingJobServer) error {
	ctx := stream.Context()
	var sent *medrelv1.TrainingJob
	for {
		j, err := s.get(ctx, req.GetId())
		if err != nil {
			return err
		}
		if !proto.Equal(sent, j.TrainingJob) {
			sent = j.TrainingJob
			if err := stream.Send(&medrelv1.WatchTrainingJobResponse{Job: sent}); err != nil || j.ended() {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.stopping:
			return fault.Unavailable.Retry(time.Second, "this trainer is stopping: watch again, and another will answer")
		case <-time.After(watchInterval):
		}
	}
}

// CancelTrainingJob ends a job at once. Its worker sees that, stops, and deletes its checkpoint.
func (s *Server) CancelTrainingJob(ctx context.Context, req *medrelv1.CancelTrainingJobRequest) (*medrelv1.CancelTrainingJobResponse, error) {
	j, err := s.change(ctx, req.GetId(), func(j *job) error {
		if !j.visibleTo(caller.From(ctx)) {
			return unknownJob(req.GetId())
		}
		if !j.ended() {
			j.end(cancelled)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &medrelv1.CancelTrainingJobResponse{Job: j.TrainingJob}, nil
}

// encoder returns the upload that holds a recipe's encoder or word vectors, if it has either.
func (s *Server) encoder(ctx context.Context, r *recipe.Recipe, digest string) (assets.Copy, error) {
	switch {
	case r.Encoder.Name == "" && r.Encoder.Vectors == "":
		return assets.Copy{}, nil
	case digest == "":
		return assets.Copy{}, fault.InvalidRequest.Errorf("encoder: a server fetches none, so upload the recipe's encoder or vectors and give the digest")
	case r.Encoder.Vectors == "":
		return s.asset(ctx, digest, medrelv1.AssetKind_ASSET_KIND_ENCODER)
	}
	vectors, err := s.asset(ctx, digest, medrelv1.AssetKind_ASSET_KIND_VECTORS)
	if err == nil && !slices.ContainsFunc(vectors.GetFiles(), func(f *medrelv1.File) bool { return f.GetPath() == path.Clean(r.Encoder.Vectors) }) {
		err = fault.InvalidRequest.Errorf("encoder.vectors is %.200q, which the upload does not hold", r.Encoder.Vectors)
	}
	return vectors, err
}
