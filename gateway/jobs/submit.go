package jobs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"io"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

const checksumBytes = 12

// submission gathers a stream's inputs into batches, however its messages divide them.
type submission struct {
	server *Server
	id     string
	// entries are not stored yet. The first is at position.
	position int64
	entries  []*medrelv1.JobEntry
	bytes    int
	// stored is the job as of the last batch.
	stored *medrelv1.Job
}

// SubmitDocuments stores each batch as it fills, and the rest when the stream ends.
func (s *Server) SubmitDocuments(stream medrelv1.JobService_SubmitDocumentsServer) error {
	ctx := stream.Context()
	req, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if req.GetId() == "" {
		return fault.InvalidRequest.Errorf("id: the stream's first message must name the job")
	}
	rpc.Note(ctx, "job", req.GetId())
	if _, err := readOwn(ctx, s.db.Reader, req.GetId()); err != nil {
		return err
	}
	sub, last := &submission{server: s, id: req.GetId(), position: req.GetPosition()}, false
	for ; err == nil; req, err = stream.Recv() {
		if last {
			return fault.InvalidRequest.Errorf("a message followed the one marked last")
		}
		if err := sub.add(ctx, req); err != nil {
			return err
		}
		last = req.GetLast()
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if err := sub.flush(ctx, last); err != nil {
		return err
	}
	return stream.SendAndClose(&medrelv1.SubmitDocumentsResponse{Job: sub.stored})
}

func (sub *submission) add(ctx context.Context, req *medrelv1.SubmitDocumentsRequest) error {
	if next := sub.position + int64(len(sub.entries)); req.GetId() != "" && req.GetId() != sub.id || req.GetPosition() != 0 && req.GetPosition() != next {
		return fault.InvalidRequest.Errorf("a stream keeps to one job and its order: the next position is %d of job %s", next, sub.id)
	}
	for _, input := range req.GetInputs() {
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(input)
		if err != nil {
			return err
		}
		sum := sha256.Sum256(encoded)
		sub.entries = append(sub.entries, &medrelv1.JobEntry{Input: input, Checksum: sum[:checksumBytes]})
		if sub.bytes += len(encoded); len(sub.entries) == batchDocuments || sub.bytes >= batchBytes {
			if err := sub.flush(ctx, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush stores those of the entries that the job lacks. If they are the last, it closes the job.
func (sub *submission) flush(ctx context.Context, last bool) (err error) {
	end := sub.position + int64(len(sub.entries))
	sub.stored, err = sub.server.change(ctx, sub.id, func(tx *sql.Tx, j *job) error {
		switch {
		case j.GetState() == cancelled:
			return fault.Conflict.Errorf("the job was cancelled: submit the documents as a new job, with a new request id")
		case sub.position > j.GetSubmitted():
			return fault.Conflict.Errorf("the job has %d documents, so position %d would leave a gap: go on from %[1]d", j.GetSubmitted(), sub.position)
		case last && end < j.GetSubmitted(), j.GetState() != open && end > j.GetSubmitted():
			return fault.Conflict.Errorf("the job was sent %d documents before, and another number now: give other documents a new request id", j.GetSubmitted())
		}
		known := min(end, j.GetSubmitted()) - sub.position
		if err := j.compare(ctx, tx, sub.position, sub.entries[:known]); err != nil || j.GetState() != open {
			return err
		}
		if fresh := sub.entries[known:]; len(fresh) > 0 {
			if err := (&batch{job: j, start: j.GetSubmitted(), entries: fresh}).save(ctx, tx, waiting); err != nil {
				return err
			}
			j.Submitted = end
		}
		if last {
			j.State = running
		}
		j.settle()
		return sub.server.dispatch(ctx, tx, j)
	})
	sub.position, sub.entries, sub.bytes = end, nil, 0
	return err
}

// compare refuses entries that differ from those that the job has, from a position on.
func (j *job) compare(ctx context.Context, tx *sql.Tx, position int64, entries []*medrelv1.JobEntry) error {
	var stored []*medrelv1.JobEntry
	for _, e := range entries {
		if len(stored) == 0 {
			b, err := j.batchAt(ctx, tx, position)
			if err != nil {
				return err
			}
			stored = b.entries[position-b.start:]
		}
		if !bytes.Equal(e.GetChecksum(), stored[0].GetChecksum()) {
			return fault.Conflict.Errorf("the document at position %d differs from the one that was sent there before: give other documents a new request id", position)
		}
		position, stored = position+1, stored[1:]
	}
	return nil
}
