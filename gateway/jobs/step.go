package jobs

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

const (
	queueName = "extraction"
	// stepsAtOnce lets one step read while another commits, or ends a long document.
	stepsAtOnce = 2
	// mostCrashes is how often a step may die with its process before it is suspected.
	mostCrashes = 3
	// windUpTime is for the commit of a step that was told to stop.
	windUpTime = 10 * time.Second
)

// stepArgs is a River job: one turn at a batch.
type stepArgs struct {
	Job   string `json:"job"`
	Start int64  `json:"start"`
	// Alone reads one document only, to find the one that kills its process.
	Alone bool `json:"alone"`
}

func (stepArgs) Kind() string { return "extraction" }

// InsertOpts leaves it to mostCrashes to give up.
func (stepArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueName, MaxAttempts: 10_000}
}

// dispatch gives a job as many steps in the queue as the replicas can work at once,
// and no more. Each later one joins the back, so jobs take turns whatever their size.
func (s *Server) dispatch(ctx context.Context, tx *sql.Tx, j *job) error {
	replicas, err := s.queue.Processes(ctx, tx)
	if err != nil {
		return err
	}
	share := stepsAtOnce * max(1, replicas)
	busy, err := j.batchesIn(ctx, tx, queued, share)
	if err != nil {
		return err
	}
	next, err := j.batchesIn(ctx, tx, waiting, share-len(busy))
	if err != nil {
		return err
	}
	for _, start := range next {
		if err := j.markBatch(ctx, tx, start, queued); err != nil {
			return err
		}
		if _, err := s.queue.InsertTx(ctx, tx, stepArgs{Job: j.GetId(), Start: start}, nil); err != nil {
			return err
		}
	}
	return nil
}

// step reads some of a batch's documents and commits their results. It waits out
// the database rather than fail, so that River's attempts count only crashes.
func (s *Server) step(ctx context.Context, step *river.Job[stepArgs]) error {
	var (
		b     *batch
		model *medrelv1.Model
		unfit error
	)
	err := s.insist(ctx, func() (err error) {
		if b, err = step.Args.batch(ctx, s.db.Reader); err != nil {
			return err
		}
		if model, unfit = s.options.Extractor.Model(ctx, b.job.GetModelVersion()); fault.ReasonOf(unfit) == "" {
			return unfit
		}
		return nil
	})
	if err == nil {
		t := turn{Server: s, batch: b, model: model, refusal: unfit, alone: step.Args.Alone}
		var results []*medrelv1.ExtractResponse
		switch {
		case step.Attempt <= mostCrashes:
			results = t.read(ctx)
		case t.alone:
			t.refusal = fault.Internal.Errorf("the server died %d times while it read this document: it may lack the memory", mostCrashes)
			results = t.read(ctx)
		default:
			step.Args.Alone = true
		}
		lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(windUpTime, cancel) })()
		err = s.insist(lasting, func() error { return s.commit(lasting, step, results) })
	}
	if err != nil && !obsolete(err) {
		return river.JobSnooze(0)
	}
	return nil
}

// obsolete is true of a step whose job is gone, or that another replica has taken over.
func obsolete(err error) bool {
	return errors.Is(err, fault.UnknownJob) || errors.Is(err, rivertype.ErrNotFound)
}

// insist does work until it succeeds, proves obsolete, or ctx ends.
func (s *Server) insist(ctx context.Context, work func() error) error {
	for {
		err := work()
		if err == nil || obsolete(err) || ctx.Err() != nil {
			return err
		}
		s.options.Log.WarnContext(ctx, "a job waits for its storage", "cause", err)
		if err := rpc.Pause(ctx, time.Second); err != nil {
			return err
		}
	}
}

func (a stepArgs) batch(ctx context.Context, from database.Querier) (*batch, error) {
	j, err := readJob(ctx, from, a.Job)
	if err != nil {
		return nil, err
	}
	if j.ended() || j.expired() {
		return nil, unknownJob(a.Job)
	}
	return j.batchAt(ctx, from, a.Start)
}

// commit stores results, erases their inputs, completes the step and queues the
// next, all or nothing. results has nil for each entry that was not read.
func (s *Server) commit(ctx context.Context, step *river.Job[stepArgs], results []*medrelv1.ExtractResponse) error {
	defer s.scrubbed.Store(false)
	return s.db.Transact(ctx, topic(step.Args.Job), func(tx *sql.Tx) error {
		b, err := step.Args.batch(ctx, tx)
		if err != nil {
			return err
		}
		if _, err := river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](ctx, tx, step); err != nil {
			return err
		}
		for i, result := range results {
			if e := b.entries[i]; result != nil && b.pending(e) {
				b.record(e, result)
			}
		}
		state := b.state()
		if err := b.save(ctx, tx, state); err != nil {
			return err
		}
		if state == queued {
			if _, err := s.queue.InsertTx(ctx, tx, step.Args, nil); err != nil {
				return err
			}
		}
		if err := s.dispatch(ctx, tx, b.job); err != nil {
			return err
		}
		b.job.settle()
		return b.job.save(ctx, tx)
	})
}
