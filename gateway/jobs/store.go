package jobs

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
)

const (
	open      = medrelv1.JobState_JOB_STATE_OPEN
	running   = medrelv1.JobState_JOB_STATE_RUNNING
	done      = medrelv1.JobState_JOB_STATE_DONE
	cancelled = medrelv1.JobState_JOB_STATE_CANCELLED
)

// job is a row of jobs.
type job struct {
	*medrelv1.Job
	owner string
	// tidyAt is NULL while the job has work to do.
	tidyAt sql.NullInt64
}

func (j *job) ended() bool { return j.GetEndTime() != nil }

// expired jobs are unknown to callers, whether or not they have been erased yet.
func (j *job) expired() bool {
	return j.GetExpireTime() != nil && !j.GetExpireTime().AsTime().After(time.Now())
}

// settle derives the state and the times from the counts, after a change to them.
func (j *job) settle() {
	j.EndTime, j.ExpireTime, j.tidyAt = nil, nil, sql.NullInt64{}
	if j.GetState() != cancelled && j.GetSucceeded()+j.GetFailed() < j.GetSubmitted() {
		return
	}
	if j.GetState() == running {
		j.State = done
	}
	if j.GetState() != open {
		j.EndTime = timestamppb.Now()
	}
	j.expireAt(time.Now().Add(j.GetRetention().AsDuration()))
}

func (j *job) expireAt(t time.Time) {
	j.ExpireTime, j.tidyAt = timestamppb.New(t), sql.NullInt64{Int64: t.UnixMilli(), Valid: true}
}

// retire makes a job expired by every replica's clock, and frees its request id.
func (j *job) retire() {
	j.RequestId = ""
	j.expireAt(time.Unix(0, 0))
}

const selectJobs = `SELECT job, owner, tidy_at FROM jobs `

func scanJob(row database.Row) (*job, error) {
	j := &job{Job: &medrelv1.Job{}}
	var stored []byte
	if err := row.Scan(&stored, &j.owner, &j.tidyAt); err != nil {
		return nil, err
	}
	return j, proto.Unmarshal(stored, j.Job)
}

func readJob(ctx context.Context, from database.Querier, id string) (*job, error) {
	j, err := scanJob(from.QueryRowContext(ctx, selectJobs+`WHERE id = $1`, id))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, unknownJob(id)
	}
	return j, err
}

// readOwn is readJob for a caller, to whom another's job is as one that does not exist.
func readOwn(ctx context.Context, from database.Querier, id string) (*job, error) {
	j, err := readJob(ctx, from, id)
	if err == nil && (j.owner != caller.From(ctx).Name || j.expired()) {
		return nil, unknownJob(id)
	}
	return j, err
}

func unknownJob(id string) error {
	return fault.UnknownJob.Errorf("unknown job %.64q: it may have expired; see `medrel job list`", id)
}

func (j *job) save(ctx context.Context, tx *sql.Tx) error {
	stored, err := proto.Marshal(j.Job)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO jobs (id, owner, request_id, tidy_at, job) VALUES ($1, $2, NULLIF($3, ''), $4, $5)
		ON CONFLICT (id) DO UPDATE SET request_id = excluded.request_id, tidy_at = excluded.tidy_at, job = excluded.job`,
		j.GetId(), j.owner, j.GetRequestId(), j.tidyAt, stored)
	return err
}

func topic(id string) string { return "job/" + id }

// change stores what work makes of a caller's job. No two changes to a job overlap.
func (s *Server) change(ctx context.Context, id string, work func(*sql.Tx, *job) error) (changed *medrelv1.Job, err error) {
	err = s.db.Transact(ctx, topic(id), func(tx *sql.Tx) error {
		j, err := readOwn(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := work(tx, j); err != nil {
			return err
		}
		changed = j.Job
		return j.save(ctx, tx)
	})
	return changed, err
}

// NoneReads fails if a job of any caller may still read documents with a knowledge snapshot.
func NoneReads(ctx context.Context, from database.Querier, digest string) error {
	all, err := database.All(ctx, from, scanJob, selectJobs+`ORDER BY id`)
	for _, j := range all {
		if j.GetKnowledgeVersion() == digest && !j.expired() && (!j.ended() || j.GetRetryable() > 0) {
			return fault.Conflict.Errorf("job %s of %s still needs knowledge snapshot %.12s: wait until it has no documents to read or retry, or have it deleted",
				j.GetId(), j.owner, digest)
		}
	}
	return err
}
