package jobs

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/intake"
	"github.com/medrel/medrel/internal/rpc"
)

const (
	// turnTime is how long a step starts documents before it commits and lets another job go on.
	turnTime = 2 * time.Second
	// bytesPerSlot makes a long document count as several, as it does in the inference service.
	bytesPerSlot = 16 << 10
	// mostOutages is how often the services may go away under one document, which may be the cause.
	mostOutages = 3
	// auditMethod is what the record of a job's document has for a method.
	auditMethod = "medrel.v1.JobService:document"
)

// turn is the reading that one step does.
type turn struct {
	*Server
	batch *batch
	model *medrelv1.Model
	// refusal, unless nil, is what each document fails with.
	refusal error
	alone   bool
}

// read returns a result for each of the batch's entries, or nil for one that it did not get to.
func (t turn) read(ctx context.Context) []*medrelv1.ExtractResponse {
	j := t.batch.job
	ctx = caller.With(ctx, caller.Caller{Name: j.owner, Roles: []caller.Role{caller.Extract}})
	extract := t.options.Extractor.With(&medrelv1.Model{Name: j.GetSettings().GetModel(), Version: j.GetModelVersion(), Manifest: t.model.GetManifest()})
	results, began := make([]*medrelv1.ExtractResponse, len(t.batch.entries)), time.Now()
	var reading sync.WaitGroup
	for i, e := range t.batch.entries {
		if !t.batch.pending(e) {
			continue
		}
		slots := int64(min(1+proto.Size(e.GetInput())/bytesPerSlot, t.options.Concurrency))
		if t.alone { // so that no other document is blamed with it
			slots = int64(t.options.Concurrency)
		}
		if t.slots.Acquire(ctx, slots) != nil {
			break
		}
		reading.Go(func() {
			defer t.slots.Release(slots)
			results[i] = t.readOne(ctx, extract, j.request(e.GetInput()))
		})
		if t.alone || time.Since(began) > turnTime {
			break
		}
	}
	reading.Wait()
	return results
}

func (t turn) readOne(ctx context.Context, extract intake.Extract, req *medrelv1.ExtractRequest) (result *medrelv1.ExtractResponse) {
	err := t.options.Public.Later(ctx, auditMethod, func(ctx context.Context) (err error) {
		rpc.Note(ctx, "job", t.batch.job.GetId())
		if t.refusal != nil {
			return t.refusal
		}
		if err := rpc.Validate(req); err != nil {
			return err
		}
		for outages := 1; ; outages++ {
			if result, err = extract(ctx, req); status.Code(err) != codes.Unavailable || outages == mostOutages {
				return err
			}
			if err := awaitServices(ctx, extract); err != nil {
				return err
			}
		}
	})
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
		return nil
	}
	return intake.Refused(req, err)
}

// awaitServices returns once an empty document gets through, so that an outage of
// any length holds a job up and fails none of it.
func awaitServices(ctx context.Context, extract intake.Extract) error {
	for {
		if _, err := extract(ctx, &medrelv1.ExtractRequest{Document: &medrelv1.Document{}}); status.Code(err) != codes.Unavailable {
			return nil
		}
		if err := rpc.Pause(ctx, time.Second); err != nil {
			return err
		}
	}
}
