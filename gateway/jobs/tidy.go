package jobs

import (
	"context"
	"database/sql"
	"errors"
	"time"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

const (
	tidyInterval = time.Second
	// tidyBatches keeps each transaction short, however large the job.
	tidyBatches = 16
)

// erase commits what mark says is to go of a caller's job, and then erases it. If
// that is cut short, any replica's keepTidy finishes it.
func (s *Server) erase(ctx context.Context, id string, mark func(*job)) (*medrelv1.Job, error) {
	rpc.Note(ctx, "job", id)
	j, err := s.change(ctx, id, func(_ *sql.Tx, j *job) error {
		mark(j)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := s.tidy(ctx, id); err != nil {
		return nil, err
	}
	return j, s.scrub(ctx)
}

func (s *Server) keepTidy(ctx context.Context) {
	for again := true; again; again = rpc.Pause(ctx, tidyInterval) == nil {
		due, err := database.All(ctx, s.db.Reader, database.Column[string], `SELECT id FROM jobs WHERE tidy_at <= $1`, time.Now().UnixMilli())
		for _, id := range due {
			err = errors.Join(err, s.tidy(ctx, id))
		}
		if err = errors.Join(err, s.scrub(ctx)); err != nil && ctx.Err() == nil {
			s.options.Log.WarnContext(ctx, "cannot erase what jobs no longer need", "cause", err)
		}
	}
}

// tidy erases a job that has expired, or the inputs of one that was cancelled.
func (s *Server) tidy(ctx context.Context, id string) error {
	for more := true; more; {
		err := s.db.Transact(ctx, topic(id), func(tx *sql.Tx) error {
			j, err := readJob(ctx, tx, id)
			switch {
			case err != nil:
			case j.expired():
				more, err = j.deleteSome(ctx, tx)
			case j.GetState() == cancelled:
				more, err = j.abandonSome(ctx, tx)
			default:
				more = false
			}
			return err
		})
		s.scrubbed.Store(false)
		if errors.Is(err, fault.UnknownJob) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) deleteSome(ctx context.Context, tx *sql.Tx) (more bool, err error) {
	deleted, err := database.All(ctx, tx, database.Column[int64], `
		DELETE FROM job_batches WHERE job_id = $1 AND start IN (SELECT start FROM job_batches WHERE job_id = $1 LIMIT $2)
		RETURNING start`, j.GetId(), tidyBatches)
	if err != nil {
		return false, err
	}
	if len(deleted) == tidyBatches {
		j.retire()
		return true, j.save(ctx, tx)
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM jobs WHERE id = $1`, j.GetId())
	return false, err
}

func (j *job) abandonSome(ctx context.Context, tx *sql.Tx) (more bool, err error) {
	for _, state := range []string{waiting, queued, retryable} {
		starts, err := j.batchesIn(ctx, tx, state, tidyBatches)
		if err != nil {
			return false, err
		}
		for _, start := range starts {
			b, err := j.batchAt(ctx, tx, start)
			if err != nil {
				return false, err
			}
			b.abandon()
			if err := b.save(ctx, tx, finished); err != nil {
				return false, err
			}
		}
		if len(starts) > 0 {
			return true, nil
		}
	}
	j.expireAt(j.GetExpireTime().AsTime())
	return false, j.save(ctx, tx)
}

func (s *Server) scrub(ctx context.Context) error {
	s.scrubbing.Lock()
	defer s.scrubbing.Unlock()
	if s.scrubbed.Swap(true) {
		return nil
	}
	clean, err := s.db.Scrub(ctx)
	if !clean {
		s.scrubbed.Store(false)
	}
	return err
}
