package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
)

const (
	queueName = "training"
	// maxStrikes ends a job that kills its trainer each time, as one too large for its memory does.
	maxStrikes = 8
	// windUpTime is for what must be stored even though the job's context has ended.
	windUpTime = 5 * time.Minute
)

// args is a River job. All else is in the row that it names.
type args struct {
	ID string `json:"id"`
}

func (args) Kind() string { return "training" }

// InsertOpts leaves it to maxStrikes to give up.
func (args) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueName, MaxAttempts: 10_000}
}

// errLetGo stops a run whose job has ended, or has gone to another replica.
var errLetGo = errors.New("the job is no longer this run's")

// hopelessError is a failure that another try would meet too. Its text is for the job's owner.
type hopelessError struct{ error }

type worker struct {
	river.WorkerDefaults[args]
	server *Server
}

func (*worker) NextRetry(j *river.Job[args]) time.Time {
	return time.Now().Add(min(time.Duration(j.Attempt*j.Attempt)*3*time.Second, 5*time.Minute))
}

func (w *worker) Work(ctx context.Context, queuedJob *river.Job[args]) error {
	r := &run{Server: w.server, id: queuedJob.Args.ID, holder: queuedJob.ID}
	j, err := r.claim(ctx)
	if err == nil && !j.ended() {
		err = r.execute(caller.With(ctx, j.author()), j)
	}
	stopping := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), windUpTime)
	defer cancel()
	if err != nil {
		if err := r.settle(ctx, err, stopping); err != nil && !errors.Is(err, errLetGo) {
			return err
		}
	}

	j, unread := readJob(ctx, r.db.Reader, r.id)
	switch {
	case unread != nil:
		return unread
	case j.ended():
		r.options.Log.InfoContext(ctx, "a training job has ended", "job", r.id, "state", j.GetState().String(),
			"model", j.GetModel(), "model_version", j.GetPublication().GetModel().GetVersion(), "promoted", j.GetPublication().GetModel().GetCurrent())
		return r.options.Registry.Blobs.Delete(ctx, r.checkpointPrefix())
	case j.holder > r.holder:
		return nil
	case stopping:
		return river.JobSnooze(0)
	}
	r.options.Log.WarnContext(ctx, "a training job will be tried again", "job", r.id, "cause", err)
	return err
}

func (r *run) claim(ctx context.Context) (*job, error) {
	return r.change(ctx, r.id, func(j *job) error {
		if j.ended() || j.holder > r.holder {
			return errLetGo
		}
		j.holder, j.State = r.holder, running
		j.Step = j.GetCheckpointStep()
		if j.strikes++; j.strikes > maxStrikes {
			j.Failure = fmt.Sprintf("it was cut short %d times with no progress: the trainer may lack memory, or its log has the cause", maxStrikes)
			j.end(failed)
		}
		return nil
	})
}

// held lets change alter a job only while it is this run's.
func (r *run) held(change func(*job)) func(*job) error {
	return func(j *job) error {
		if j.ended() || j.holder != r.holder {
			return errLetGo
		}
		change(j)
		return nil
	}
}

func (r *run) update(ctx context.Context, change func(*job)) error {
	_, err := r.change(ctx, r.id, r.held(change))
	return err
}

// settle fails the job of a run that stopped short, or puts it back to wait.
func (r *run) settle(ctx context.Context, cause error, stopping bool) error {
	hopeless, ok := errors.AsType[hopelessError](cause)
	return r.update(ctx, func(j *job) {
		switch {
		case stopping:
			j.State, j.strikes = queued, max(0, j.strikes-1)
		case ok:
			j.Failure = r.forOwner(fault.Message(hopeless.error))
			j.end(failed)
		default:
			j.State = queued
		}
	})
}
