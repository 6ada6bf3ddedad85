package service

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/scratch"
	"github.com/medrel/medrel/internal/transfer"
	"github.com/medrel/medrel/trainer"
	"github.com/medrel/medrel/trainer/publish"
)

// reportInterval is how often a run stores its progress, and learns whether to stop.
const reportInterval = time.Second

// run is one replica's turn at a job.
type run struct {
	*Server
	id     string
	holder int64
	// dir holds the folders of the run's trainer.Options.
	dir      string
	progress atomic.Pointer[progress]
}

type progress struct {
	resumed, step, steps int
	loss                 float64
}

func (r *run) checkpointPrefix() string { return "checkpoints/" + r.id + "/" }

// forOwner names files as the recipe does.
func (r *run) forOwner(message string) string {
	return strings.ToValidUTF8(strings.NewReplacer(r.dir+"/corpus/", "", r.dir+"/", "").Replace(message), "")
}

// execute trains and publishes a job's model.
func (r *run) execute(ctx context.Context, j *job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			// The value could hold a document's text. Its type and the stack cannot.
			r.options.Log.ErrorContext(ctx, "a training job failed", "job", r.id, "cause", fmt.Sprintf("panic of type %T\n%s", cause, debug.Stack()))
			err = hopelessError{errors.New("medrel failed on its own side; its log has the cause")}
		}
	}()
	dir, remove, err := scratch.New()
	if err != nil {
		return err
	}
	defer remove()
	r.dir = dir

	ctx, stop := context.WithCancelCause(ctx)
	var reporter sync.WaitGroup
	defer reporter.Wait()
	defer stop(nil)
	reporter.Go(func() { stop(r.report(ctx, j)) })
	if err := r.trainAndPublish(ctx, j); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (r *run) trainAndPublish(ctx context.Context, j *job) error {
	recipe, err := parseRecipe(j.recipe)
	if err != nil {
		return hopelessError{err}
	}
	options, err := r.unpack(ctx, j)
	if err != nil {
		return err
	}
	var unsaved error
	options.Stepped = r.stepped
	options.Saved = func(file string) error {
		unsaved = r.storeCheckpoint(ctx, file)
		return unsaved
	}
	publisher, err := publish.New(r.options.Registry, r.options.Serve, recipe, options.Data)
	if err != nil {
		return hopelessError{err}
	}
	built, err := func() (*bundle.Bundle, error) {
		training, err := trainer.NewRun(ctx, recipe, options)
		if err != nil {
			return nil, err
		}
		defer training.Close()
		trained, err := training.Train(ctx)
		if err != nil {
			return nil, err
		}
		return trainer.Build(ctx, trained, training.Encoder, r.options.Runtime)
	}()
	if err != nil {
		return cmp.Or(unsaved, error(hopelessError{err}))
	}
	finished, measured, err := publisher.Evaluate(ctx, built)
	if err != nil {
		return hopelessError{err}
	}
	// The model is named and the job ends in one transaction, so a cancelled job publishes nothing.
	_, err = publisher.Publish(ctx, finished, measured, func(tx *sql.Tx, publication *medrelv1.Publication) error {
		if err := r.db.Lock(ctx, tx, topic); err != nil {
			return err
		}
		_, err := changeJob(ctx, tx, r.id, r.held(func(j *job) {
			r.note(j)
			j.Publication = publication
			j.end(succeeded)
		}))
		return err
	})
	return err
}

// unpack puts all that training may read into the run's folder. Encoder is always
// set, so that the recipe's encoder.name is never opened or fetched.
func (r *run) unpack(ctx context.Context, j *job) (trainer.Options, error) {
	o := trainer.Options{
		Data: filepath.Join(r.dir, "corpus"), Encoder: filepath.Join(r.dir, "encoder"), Checkpoints: filepath.Join(r.dir, "checkpoints"), Progress: io.Discard,
		Device: r.options.Device,
	}
	err := errors.Join(os.Mkdir(o.Encoder, 0o700), r.assets.Unpack(ctx, j.corpusID, o.Data))
	if err == nil && j.encoderID != "" {
		err = r.assets.Unpack(ctx, j.encoderID, o.Encoder)
	}
	if errors.Is(err, fault.UnknownAsset) {
		return o, hopelessError{err}
	}
	if err != nil {
		return o, err
	}
	return o, r.fetchCheckpoints(ctx, o.Checkpoints)
}

func (r *run) fetchCheckpoints(ctx context.Context, dir string) error {
	store := r.options.Registry.Blobs
	keys, err := store.Keys(ctx, r.checkpointPrefix())
	if err != nil {
		return err
	}
	for _, key := range keys {
		content, err := store.Open(ctx, key)
		if err != nil {
			return err
		}
		if err := errors.Join(transfer.Send(path.Base(key), content, transfer.Folder(dir)), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) storeCheckpoint(ctx context.Context, file string) error {
	// Training saves once more when ctx ends.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), windUpTime)
	defer cancel()
	if err := r.update(ctx, r.note); err != nil {
		return err
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := r.options.Registry.Blobs.Put(ctx, r.checkpointPrefix()+filepath.Base(file), content); err != nil {
		return fmt.Errorf("storing a checkpoint: %w", err)
	}
	return r.update(ctx, func(j *job) {
		if j.GetStep() > j.GetCheckpointStep() {
			j.CheckpointStep, j.strikes = j.GetStep(), 0
		}
	})
}

func (r *run) stepped(step, steps int, loss float64) {
	now := &progress{resumed: step - 1, step: step, steps: steps, loss: loss}
	if before := r.progress.Load(); before != nil {
		now.resumed = before.resumed
	}
	r.progress.Store(now)
}

func (r *run) note(j *job) {
	if p := r.progress.Load(); p != nil {
		j.ResumedStep, j.Step, j.Steps, j.Loss = int32(p.resumed), int32(p.step), int32(p.steps), p.loss
	}
}

// report stores the run's progress until it must stop, and returns why. Training
// goes on through a short outage of the database.
func (r *run) report(ctx context.Context, j *job) error {
	for rpc.Pause(ctx, reportInterval) == nil {
		if err := r.update(ctx, r.note); errors.Is(err, errLetGo) {
			return err
		}
		if exists, err := r.assets.Exists(ctx, j.corpusID); err == nil && !exists {
			return hopelessError{errors.New("its corpus was deleted")}
		}
	}
	return nil
}
