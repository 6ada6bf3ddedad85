package jobs_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/gateway/jobs"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/blobs"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/servertest"
)

func TestASnapshotStaysWhileAJobNeedsIt(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		ctx := t.Context()
		r := newReplica(t, s, func(_ context.Context, doc *medrelv1.Document) error {
			return map[string]error{"retryable": errors.New("broken")}[doc.GetText()]
		}, jobs.Options{})
		folder, err := blobs.OpenFolder(t.TempDir())
		require.NoError(t, err)
		defer folder.Close()
		store := knowledge.Store{DB: r.db, Blobs: folder}
		read, err := knowledge.Read(ctx, []knowledge.File{{Name: "medi", Path: "../../internal/knowledge/testdata/sources/MEDI.csv"}})
		require.NoError(t, err)
		added, err := store.Add(ctx, read)
		require.NoError(t, err)
		_, err = store.Use(ctx, knowledge.None)
		require.NoError(t, err)

		digest := added.GetSnapshot().GetDigest()
		pinned := &medrelv1.CreateJobRequest{Settings: &medrelv1.JobSettings{Knowledge: &medrelv1.KnowledgeChoice{Snapshot: digest}}}
		submit := func(text string) string {
			created, err := r.Jobs.CreateJob(ctx, pinned)
			require.NoError(t, err)
			job, err := r.SubmitJob(ctx, created.GetJob().GetId(), slices.Values(documents(1, text)))
			require.NoError(t, err)
			return job.GetId()
		}
		fine, retryable := submit("fine"), submit("retryable")
		require.ErrorContains(t, store.Delete(ctx, digest, jobs.NoneReads), fine)

		r.work()
		require.Empty(t, r.failures(fine))
		require.Len(t, r.failures(retryable), 1)
		require.ErrorContains(t, store.Delete(ctx, digest, jobs.NoneReads), retryable)
		_, err = store.Open(ctx, digest, true)
		require.NoError(t, err)

		_, err = r.Jobs.DeleteJob(ctx, &medrelv1.DeleteJobRequest{Id: retryable})
		require.NoError(t, err)
		r.create("without-knowledge")
		require.NoError(t, store.Delete(ctx, digest, jobs.NoneReads))
		_, err = r.Jobs.CreateJob(ctx, pinned)
		assert.Equal(t, fault.UnknownKnowledge, fault.ReasonOf(err), "it was deleted after it was looked up")
	})
}
