package jobs_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/gateway/jobs"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
)

// send opens a stream, and sends each document as a message of its own.
func (r replica) send(ctx context.Context, id string, position int64, all []*medrelv1.Document) medrelv1.JobService_SubmitDocumentsClient {
	stream, err := r.Jobs.SubmitDocuments(ctx)
	require.NoError(r, err)
	// CloseAndRecv says why a Send failed.
	_ = stream.Send(&medrelv1.SubmitDocumentsRequest{Id: id, Position: position})
	for _, doc := range all {
		_ = stream.Send(&medrelv1.SubmitDocumentsRequest{Inputs: []*medrelv1.JobInput{{Document: doc}}})
	}
	return stream
}

func TestASubmissionResumesAndAddsNothingTwice(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		var reads atomic.Int64
		r := newReplica(t, s, func(context.Context, *medrelv1.Document) error { reads.Add(1); return nil }, jobs.Options{})
		r.work()
		all, id := documents(700, "text"), r.create("monday").GetId()
		conflict := func(_ any, err error) {
			t.Helper()
			assert.Equal(t, fault.Conflict, fault.ReasonOf(err), err)
		}

		ctx, cut := context.WithCancel(t.Context())
		r.send(ctx, id, 0, all[:300])
		require.Eventually(t, func() bool { return r.get(id).GetSucceeded() > 0 }, patience, glance)
		cut()
		again := r.create("monday")
		require.Equal(t, id, again.GetId())
		assert.Equal(t, medrelv1.JobState_JOB_STATE_OPEN, again.GetState())
		conflict(r.Jobs.CreateJob(t.Context(), &medrelv1.CreateJobRequest{RequestId: "monday", Settings: &medrelv1.JobSettings{Model: "other"}}))
		conflict(r.send(t.Context(), id, 400, all[400:]).CloseAndRecv())

		for _, from := range []int64{again.GetSubmitted(), 100} {
			reply, err := r.send(t.Context(), id, from, all[from:500]).CloseAndRecv()
			require.NoError(t, err)
			assert.EqualValues(t, 500, reply.GetJob().GetSubmitted())
		}
		conflict(r.SubmitJob(t.Context(), id, slices.Values(documents(700, "other text"))))
		conflict(r.SubmitJob(t.Context(), id, slices.Values(all[:499])))
		for range 2 {
			_, err := r.SubmitJob(t.Context(), id, slices.Values(all))
			require.NoError(t, err)
			assert.Empty(t, r.failures(id))
		}
		conflict(r.SubmitJob(t.Context(), id, slices.Values(documents(701, "text"))))
		assert.EqualValues(t, 700, reads.Load())
		assert.EqualValues(t, 700, r.get(id).GetSucceeded())
		assert.Equal(t, medrelv1.JobState_JOB_STATE_DONE, r.get(r.submit(nil)).GetState())
	})
}

func TestOnlyItsOwnerSeesAJob(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		r := newReplica(t, s, succeed, jobs.Options{})
		id := r.create("key").GetId()
		for _, role := range []caller.Role{caller.Extract, caller.Admin} {
			ctx := caller.With(t.Context(), caller.Caller{Name: string(role), Roles: []caller.Role{role}})
			unknown := func(_ any, err error) {
				t.Helper()
				assert.Equal(t, fault.UnknownJob, fault.ReasonOf(err), err)
			}
			unknown(r.Jobs.GetJob(ctx, &medrelv1.GetJobRequest{Id: id}))
			unknown(r.SubmitJob(ctx, id, slices.Values(documents(1, "text"))))
			unknown(r.WatchJob(ctx, id, nil))
			unknown(nil, r.JobResults(ctx, id, false, nil))
			unknown(r.Jobs.RetryJob(ctx, &medrelv1.RetryJobRequest{Id: id}))
			unknown(r.Jobs.CancelJob(ctx, &medrelv1.CancelJobRequest{Id: id}))
			unknown(r.Jobs.DeleteJob(ctx, &medrelv1.DeleteJobRequest{Id: id}))
			own, err := r.Jobs.CreateJob(ctx, &medrelv1.CreateJobRequest{RequestId: "key"})
			require.NoError(t, err)
			list, err := r.Jobs.ListJobs(ctx, &medrelv1.ListJobsRequest{})
			require.NoError(t, err)
			require.Len(t, list.GetJobs(), 1)
			assert.Equal(t, own.GetJob().GetId(), list.GetJobs()[0].GetId())
			assert.NotEqual(t, id, own.GetJob().GetId())
		}
		assert.Equal(t, medrelv1.JobState_JOB_STATE_OPEN, r.get(id).GetState())
	})
}

func TestARetryReadsOnlyWhatTheServerFailed(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		var (
			mended atomic.Bool
			reads  atomic.Int64
		)
		r := newReplica(t, s, func(_ context.Context, doc *medrelv1.Document) error {
			reads.Add(1)
			switch id := doc.GetId(); {
			case id == "1":
				return fault.UnsupportedScript.Errorf("no")
			case id == "2" && !mended.Load():
				return errors.New("a private cause")
			case id == "290" && !mended.Load():
				panic("a bug")
			}
			return nil
		}, jobs.Options{})
		r.work()
		all := documents(300, "text")
		all[3].TitleEnd = -1
		id := r.submit(all)
		assert.Equal(t, map[int64]string{1: "UNSUPPORTED_SCRIPT", 2: "INTERNAL", 3: "INVALID_REQUEST", 290: "INTERNAL"}, r.failures(id))
		assert.EqualValues(t, 2, r.get(id).GetRetryable())
		var positions []int64
		require.NoError(t, r.JobResults(t.Context(), id, true, func(reply *medrelv1.ExportResultsResponse) error {
			assert.NotContains(t, reply.String(), "private")
			positions = append(positions, reply.GetPosition())
			return nil
		}))
		assert.Equal(t, []int64{1, 2, 3, 290}, positions)

		mended.Store(true)
		reads.Store(0)
		for range 2 {
			_, err := r.Jobs.RetryJob(t.Context(), &medrelv1.RetryJobRequest{Id: id})
			require.NoError(t, err)
		}
		assert.Equal(t, map[int64]string{1: "UNSUPPORTED_SCRIPT", 3: "INVALID_REQUEST"}, r.failures(id))
		assert.EqualValues(t, 2, reads.Load())
		job := r.get(id)
		assert.Equal(t, []int64{298, 2, 0}, []int64{job.GetSucceeded(), job.GetFailed(), job.GetRetryable()})
	})
}

func TestAnOutageFailsOnlyTheDocumentThatCausesIt(t *testing.T) {
	t.Parallel()
	var refusals atomic.Int64
	r := newReplica(t, servertest.Storage{Home: t.TempDir()}, func(_ context.Context, doc *medrelv1.Document) error {
		// More refusals than the documents under way have tries.
		if refusals.Add(1) <= 12 || doc.GetId() == "7" {
			return fault.Unavailable.Errorf("down")
		}
		return nil
	}, jobs.Options{Concurrency: 4})
	r.work()
	assert.Equal(t, map[int64]string{7: "UNAVAILABLE"}, r.failures(r.submit(documents(20, "text"))))
}

func TestADocumentThatKillsItsGatewayFailsAlone(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		reached := make(chan struct{})
		deadly := func(ctx context.Context, doc *medrelv1.Document) error {
			if doc.GetId() == "2" {
				close(reached)
				<-ctx.Done()
			}
			return ctx.Err()
		}
		r := newReplica(t, s, deadly, jobs.Options{})
		crashThrice := func() {
			_, err := r.db.ExecContext(t.Context(), `UPDATE river_job SET attempt = 3 WHERE state = 'available'`)
			require.NoError(t, err)
		}
		id := r.submit(documents(5, "text"))
		crashThrice()
		stop := r.work()
		<-reached
		stop()
		assert.EqualValues(t, 2, r.get(id).GetSucceeded())
		crashThrice()
		next := newReplica(t, s, deadly, jobs.Options{})
		next.work()
		assert.Equal(t, map[int64]string{2: "INTERNAL"}, next.failures(id))
	})
}

func TestASmallJobDoesNotWaitForALargeOne(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		var atOnce atomic.Int64
		r := newReplica(t, s, func(ctx context.Context, _ *medrelv1.Document) error {
			defer atOnce.Add(-1)
			assert.LessOrEqual(t, atOnce.Add(1), int64(3))
			// At this rate one batch alone takes longer than the test waits.
			return rpc.Pause(ctx, 800*time.Millisecond)
		}, jobs.Options{Concurrency: 3})
		large := r.submit(documents(2000, "text"))
		small := r.submit(documents(1, "text"))
		r.work()
		assert.Empty(t, r.failures(small))
		assert.Less(t, r.get(large).GetSucceeded(), int64(50))
	})
}

func TestAStalledExportHoldsLittleMemory(t *testing.T) {
	r := newReplica(t, servertest.Storage{Home: t.TempDir()}, succeed, jobs.Options{})
	r.work()
	all, notices := documents(48, "text"), []string{strings.Repeat("x", 256<<10)}
	for _, doc := range all {
		doc.Notices = notices // which its result repeats
	}
	id := r.submit(all)
	require.Empty(t, r.failures(id))
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	stream, err := r.Jobs.ExportResults(t.Context(), &medrelv1.ExportResultsRequest{Id: id})
	require.NoError(t, err)
	_, err = stream.Recv()
	require.NoError(t, err)
	time.Sleep(500 * time.Millisecond)
	assert.Less(t, heap()-before, int64(6<<20), "of 12 MiB of results")
	assert.Empty(t, r.failures(r.submit(documents(1, "text"))), "other work goes on")
}
