package service

import (
	"context"
	"database/sql"
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
)

const (
	queued    = medrelv1.TrainingState_TRAINING_STATE_QUEUED
	running   = medrelv1.TrainingState_TRAINING_STATE_RUNNING
	succeeded = medrelv1.TrainingState_TRAINING_STATE_SUCCEEDED
	failed    = medrelv1.TrainingState_TRAINING_STATE_FAILED
	cancelled = medrelv1.TrainingState_TRAINING_STATE_CANCELLED
)

const topic = "training"

// job is a row of training_jobs.
type job struct {
	*medrelv1.TrainingJob
	recipe              string
	corpusID, encoderID string
	byAdmin             bool
	// holder is the id of the River job that works on it. A greater one takes over.
	holder int64
	// strikes counts the runs that began since the last checkpoint, and did not end in good order.
	strikes int
}

func (j *job) ended() bool { return j.GetEndTime() != nil }

func (j *job) end(state medrelv1.TrainingState) { j.State, j.EndTime = state, timestamppb.Now() }

// author is who the job acts for, with the rights that they had when they created it.
func (j *job) author() caller.Caller {
	if j.byAdmin {
		return caller.Caller{Name: j.GetOwner(), Roles: []caller.Role{caller.Admin}}
	}
	return caller.Caller{Name: j.GetOwner(), Roles: []caller.Role{caller.Train}}
}

func (j *job) visibleTo(c caller.Caller) bool { return j.GetOwner() == c.Name || c.Has(caller.Admin) }

const selectJobs = `SELECT job, recipe, corpus_id, encoder_id, by_admin, holder, strikes FROM training_jobs `

func scanJob(row database.Row) (*job, error) {
	j := &job{TrainingJob: &medrelv1.TrainingJob{}}
	var stored []byte
	if err := row.Scan(&stored, &j.recipe, &j.corpusID, &j.encoderID, &j.byAdmin, &j.holder, &j.strikes); err != nil {
		return nil, err
	}
	return j, proto.Unmarshal(stored, j.TrainingJob)
}

func readJob(ctx context.Context, from database.Querier, id string) (*job, error) {
	j, err := scanJob(from.QueryRowContext(ctx, selectJobs+`WHERE id = $1`, id))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, unknownJob(id)
	}
	return j, err
}

func unknownJob(id string) error {
	return fault.UnknownJob.Errorf("unknown training job %.64q: see `medrel training list`", id)
}

func insertJob(ctx context.Context, tx *sql.Tx, j *job, requestID string) error {
	stored, err := proto.Marshal(j.TrainingJob)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO training_jobs (id, owner, request_id, recipe, corpus_id, encoder_id, by_admin, job)
		VALUES ($1, $2, NULLIF($3, ''), $4, $5, $6, $7, $8)`,
		j.GetId(), j.GetOwner(), requestID, j.recipe, j.corpusID, j.encoderID, j.byAdmin, stored)
	return err
}

// changeJob stores what change makes of a job, in a transaction on topic.
func changeJob(ctx context.Context, tx *sql.Tx, id string, change func(*job) error) (*job, error) {
	j, err := readJob(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	if err := change(j); err != nil {
		return j, err
	}
	stored, err := proto.Marshal(j.TrainingJob)
	if err != nil {
		return nil, err
	}
	_, err = tx.ExecContext(ctx, `UPDATE training_jobs SET job = $1, holder = $2, strikes = $3 WHERE id = $4`, stored, j.holder, j.strikes, id)
	return j, err
}

func (s *Server) change(ctx context.Context, id string, change func(*job) error) (j *job, err error) {
	err = s.db.Transact(ctx, topic, func(tx *sql.Tx) error {
		j, err = changeJob(ctx, tx, id, change)
		return err
	})
	return j, err
}
