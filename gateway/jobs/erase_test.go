package jobs_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/gateway/jobs"
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/servertest"
)

const (
	inText   = "SECRET-IN-THE-TEXT"
	inResult = "SECRET-IN-THE-RESULT"
)

// secrets are documents of many sizes.
func secrets(count int) []*medrelv1.Document {
	all, random := documents(count, ""), rand.New(rand.NewPCG(1, 0))
	for _, doc := range all {
		doc.Text, doc.Notices = strings.Repeat(inText, 1+random.IntN(60)), []string{inResult}
	}
	return all
}

// holds searches every byte of SQLite's files, or PostgreSQL's live rows.
func (r replica) holds(s servertest.Storage, secret string) bool {
	if s.Database != "" {
		rows, err := database.All(r.Context(), r.db, database.Column[[]byte], `SELECT content FROM job_contents`)
		require.NoError(r, err)
		return bytes.Contains(bytes.Join(rows, nil), []byte(secret))
	}
	// Another process reads them: to close one here would drop SQLite's locks on it.
	files := []string{filepath.Join(s.Home, "medrel.db"), filepath.Join(s.Home, "medrel.db-wal")}
	content, err := exec.CommandContext(r.Context(), "cat", files...).Output()
	require.NoError(r, err)
	return bytes.Contains(content, []byte(secret))
}

func TestTextGoesWhenItsDocumentIsDone(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		// SQLite moves rows about when small ones grow, so many batches here are one document with a long result.
		r := newReplica(t, s, func(_ context.Context, doc *medrelv1.Document) error {
			doc.Notices = append(doc.Notices, strings.Repeat("long", len(doc.GetText())*7%500))
			return nil
		}, jobs.Options{})
		all, id := secrets(600), r.create("").GetId()
		for i := range int64(300) {
			_, err := r.send(t.Context(), id, i, all[i:i+1]).CloseAndRecv()
			require.NoError(t, err)
		}
		_, err := r.SubmitJob(t.Context(), id, slices.Values(all))
		require.NoError(t, err)
		require.True(t, r.holds(s, inText))
		r.work()
		require.Empty(t, r.failures(id))
		require.Eventually(t, func() bool { return !r.holds(s, inText) }, 10*time.Second, 10*glance)

		require.True(t, r.holds(s, inResult))
		_, err = r.Jobs.DeleteJob(t.Context(), &medrelv1.DeleteJobRequest{Id: id})
		require.NoError(t, err)
		assert.False(t, r.holds(s, inResult))
	})
}

func TestCancelKeepsResultsAndErasesTheRest(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		release := make(chan struct{})
		r := newReplica(t, s, func(_ context.Context, doc *medrelv1.Document) error {
			if len(doc.GetId()) > 3 {
				<-release
			}
			return nil
		}, jobs.Options{})
		stop := r.work()
		id := r.submit(documents(6000, inText))
		require.Eventually(t, func() bool { return r.get(id).GetSucceeded() > 0 }, patience, glance)
		reply, err := r.Jobs.CancelJob(t.Context(), &medrelv1.CancelJobRequest{Id: id})
		close(release)
		require.NoError(t, err)
		assert.False(t, r.holds(s, inText))

		stop()
		failures := r.failures(id)
		assert.Len(t, failures, 6000-int(reply.GetJob().GetSucceeded()))
		assert.Equal(t, "JOB_CANCELLED", failures[5999])
		assert.Equal(t, reply.GetJob().String(), r.get(id).String())
		_, err = r.Jobs.RetryJob(t.Context(), &medrelv1.RetryJobRequest{Id: id})
		assert.Equal(t, fault.Conflict, fault.ReasonOf(err))
	})
}

func TestAJobGoesAfterItsRetentionTime(t *testing.T) {
	t.Parallel()
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		const retention = time.Second
		r := newReplica(t, s, succeed, jobs.Options{Retention: retention})
		abandoned, id := r.create("key").GetId(), r.submit(append(secrets(3), documents(4500, "")...))
		time.Sleep(retention)
		assert.Nil(t, r.get(id).GetExpireTime(), "a job with work to do is kept")
		assert.NotEqual(t, abandoned, r.create("key").GetId())
		require.True(t, r.holds(s, inResult))

		r.work()
		require.Eventually(t, func() bool {
			left, err := database.Column[int](r.db.Reader.QueryRowContext(t.Context(), `SELECT COUNT(*) FROM jobs`))
			return err == nil && left == 0 && !r.holds(s, inResult)
		}, patience, 10*glance)
		_, err := r.Jobs.GetJob(t.Context(), &medrelv1.GetJobRequest{Id: id})
		assert.Equal(t, fault.UnknownJob, fault.ReasonOf(err))
	})
}
