//go:build servers

package main

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/trainer/trainertest"
)

func TestEachDocumentHasOneResultAfterThreeKills(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, storage servertest.Storage) {
		const count = 10_000
		u := jobUser(t, storage).with("MEDREL_JOB_LEASE=2s")
		s := u.launch().ready()
		remote := u.with("MEDREL_SERVER=" + s.Listen)
		id := remote.submit(trainertest.Corpus(count, 7))

		// This reader follows the job through all of it.
		var followed, complaints strings.Builder
		reader := remote.command("job", "results", id)
		reader.Stdout, reader.Stderr = &followed, &complaints
		require.NoError(t, reader.Start())
		t.Cleanup(func() { _ = reader.Process.Kill() })
		require.Eventually(t, func() bool { return strings.Contains(s.output("stdout"), "JobService/GetJob") }, patience, glance)

		reads := 0
		await := func(succeeded int64) {
			c := client.New(s.dial(rpc.Credentials{}))
			for last, moved := int64(0), time.Now(); last < succeeded; time.Sleep(5 * glance) {
				if now := getJob(t, c, id).GetSucceeded(); now > last {
					last, moved = now, time.Now()
				}
				require.Less(t, time.Since(moved), 20*time.Second, "the job stands still at %d", last)
			}
		}
		for _, succeeded := range []int64{2000, 4000, 6000} {
			await(succeeded)
			s.kill()
			reads += strings.Count(s.output("stdout"), "JobService:document")
			s = u.launch("--listen", s.Listen).ready()
		}
		await(count)
		assert.Greater(t, reads+len(s.audit("JobService:document")), count, "the kills cut work short")

		require.NoError(t, reader.Wait(), complaints.String())
		results := responses(t, followed.String())
		require.Len(t, results, count)
		for i, result := range results {
			require.Equal(t, strconv.Itoa(i), result.GetDocumentId())
			require.Len(t, result.GetMentions(), 2)
		}
		assert.Equal(t, followed.String(), remote.ok("", "job", "results", id))
		assert.Regexp(t, `done +10000 +10000 +0 `, remote.ok("", "job", "list"))
	})
}
