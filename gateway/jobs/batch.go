package jobs

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/intake"
	"github.com/medrel/medrel/internal/knowledge"
)

// Documents are stored, queued and committed in batches, so that the database's
// cost for each is small. A batch is full when it reaches either limit.
const (
	batchDocuments = 256
	batchBytes     = 256 << 10
)

// The states of a batch.
const (
	waiting = "waiting"
	// queued has one step in River.
	queued = "queued"
	// retryable has all its results, and the inputs of those that a retry could change.
	retryable = "retryable"
	// finished holds no input.
	finished = "finished"
)

var padding = make([]byte, database.PageBytes)

// batch is consecutive documents of a job, from the position start on.
type batch struct {
	job     *job
	start   int64
	entries []*medrelv1.JobEntry
}

// batchAt returns the batch that holds a position, which must have been submitted.
func (j *job) batchAt(ctx context.Context, from database.Querier, position int64) (*batch, error) {
	b, content := &batch{job: j}, &medrelv1.JobBatch{}
	var stored []byte
	err := from.QueryRowContext(ctx, `SELECT start, content FROM job_contents WHERE job_id = $1 AND start <= $2 ORDER BY start DESC LIMIT 1`,
		j.GetId(), position).Scan(&b.start, &stored)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if err := proto.Unmarshal(stored, content); err != nil {
		return nil, err
	}
	if b.entries = content.GetEntries(); position >= b.start+int64(len(b.entries)) {
		return nil, unknownJob(j.GetId()) // It was deleted since it was read.
	}
	return b, nil
}

// batchesIn returns the starts of the first few batches that are in a state.
func (j *job) batchesIn(ctx context.Context, tx *sql.Tx, state string, most int) ([]int64, error) {
	return database.All(ctx, tx, database.Column[int64],
		`SELECT start FROM job_batches WHERE job_id = $1 AND state = $2 ORDER BY start LIMIT $3`, j.GetId(), state, most)
}

func (j *job) markBatch(ctx context.Context, tx *sql.Tx, start int64, state string) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO job_batches (job_id, start, state) VALUES ($1, $2, $3)
		ON CONFLICT (job_id, start) DO UPDATE SET state = excluded.state`, j.GetId(), start, state)
	return err
}

func (b *batch) save(ctx context.Context, tx *sql.Tx, state string) error {
	stored, err := proto.Marshal(&medrelv1.JobBatch{Entries: b.entries})
	if err != nil {
		return err
	}
	if err := b.job.markBatch(ctx, tx, b.start, state); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO job_contents (job_id, start, padding, content) VALUES ($1, $2, $3, $4)
		ON CONFLICT (job_id, start) DO UPDATE SET content = excluded.content`, b.job.GetId(), b.start, padding, stored)
	return err
}

// pending reports whether an entry has no result yet, or one that a retry has set aside.
func (b *batch) pending(e *medrelv1.JobEntry) bool {
	return e.GetInput() != nil && (e.GetResult() == nil || e.GetRetries() < b.job.GetRetries())
}

// record gives a pending entry its result, and counts it.
func (b *batch) record(e *medrelv1.JobEntry, result *medrelv1.ExtractResponse) {
	e.Result, e.Retries = result, b.job.GetRetries()
	if failed(result) {
		b.job.Failed++
	} else {
		b.job.Succeeded++
	}
	// With one model version and one set of settings, a bad document stays bad.
	if failure := result.GetFailure(); failure == nil || codes.Code(failure.GetCode()) == codes.InvalidArgument {
		e.Input = nil
	} else {
		b.job.Retryable++
	}
}

// failed is also true of a file in which any document failed.
func failed(result *medrelv1.ExtractResponse) bool {
	return result.GetFailure() != nil || slices.ContainsFunc(result.GetResults(), failed)
}

// state is that of a batch after a step.
func (b *batch) state() string {
	switch {
	case slices.ContainsFunc(b.entries, b.pending):
		return queued
	case slices.ContainsFunc(b.entries, func(e *medrelv1.JobEntry) bool { return e.GetInput() != nil }):
		return retryable
	}
	return finished
}

var errCancelled = fault.JobCancelled.Errorf("the job was cancelled before this document was read")

// abandon drops the inputs of a cancelled job's batch.
func (b *batch) abandon() {
	for _, e := range b.entries {
		if b.pending(e) {
			e.Result = intake.Refused(b.job.request(e.GetInput()), errCancelled)
		}
		e.Input = nil
	}
}

func (j *job) request(input *medrelv1.JobInput) *medrelv1.ExtractRequest {
	s := j.GetSettings()
	req := &medrelv1.ExtractRequest{
		Document: input.GetDocument(), File: input.GetFile(), Explain: s.GetExplain(),
		Entities: s.GetEntities(), Pairs: s.GetPairs(), OffsetUnit: s.GetOffsetUnit(), OutputFormat: s.GetOutputFormat(),
	}
	req.Knowledge = knowledge.LeavingOut(s.GetKnowledge(), nil)
	req.Knowledge.Snapshot = j.GetKnowledgeVersion()
	if s.Threshold != nil {
		req.Threshold = new(s.GetThreshold())
	}
	return req
}
