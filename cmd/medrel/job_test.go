package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/trainer/trainertest"
)

// jobUser has the model "tiny" in a storage of its own.
func jobUser(t *testing.T, storage servertest.Storage) user {
	u := newUser(t, storage.Home).with(storage.Env()...).with("MEDREL_MODEL=tiny")
	u.ok("", "model", "import", "tiny", exportTiny(t))
	return u
}

func (u user) submit(stdin string, args ...string) (id string) {
	u.Helper()
	return strings.TrimSpace(u.ok(stdin, append([]string{"job", "submit"}, args...)...))
}

func getJob(t *testing.T, c *client.Client, id string) *medrelv1.Job {
	reply, err := c.Jobs.GetJob(t.Context(), &medrelv1.GetJobRequest{Id: id})
	require.NoError(t, err)
	return reply.GetJob()
}

func TestJobCommandsWithoutAServer(t *testing.T) {
	u, corpus := jobUser(t, servertest.Storage{Home: t.TempDir()}), trainertest.Corpus(12, 5)
	for _, format := range []string{"jsonl", "pubtator"} {
		args := []string{"--to", format, "--entities", "find", "--threshold", "0"}
		id := u.submit(corpus, append(args, "--request-id", format)...)
		assert.Equal(t, u.ok(corpus, append([]string{"extract"}, args...)...), u.ok("", "job", "results", id))
		assert.Equal(t, id, u.submit(corpus, append(args, "--request-id", format)...))
	}

	id := u.submit(fmt.Sprintf("{\"id\": \"good\", \"text\": %q}\n{\"id\": \"bad\", \"text\": \"患者服用阿司匹林后出现皮疹。\"}\n", note))
	_, stderr, status := u.run("", "job", "watch", id)
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "1 of 2 documents failed")
	stdout, stderr, status := u.run("", "job", "results", id)
	assert.Equal(t, 1, status)
	assert.Len(t, responses(t, stdout), 1)
	assert.Contains(t, stderr, "document bad: ")
	assert.Regexp(t, `^\{"position": ?"1".*UNSUPPORTED_SCRIPT.*\n$`, u.ok("", "job", "results", id, "--failures"))
	assert.Contains(t, u.fails("", "job", "retry", id), "would fail again")

	unread := u.submit(note)
	assert.Contains(t, u.ok("", "job", "cancel", unread), "cancelled")
	assert.Contains(t, u.fails("", "job", "results", unread), "cancelled before")
	u.ok("", "job", "delete", unread)
	assert.Contains(t, u.fails("", "job", "watch", unread), "unknown job")
	assert.Regexp(t, `^JOB.*\n`+id+` +tiny +done +2 +1 +1 .*\n.* pubtator\n.* jsonl\n$`, u.ok("", "job", "list"))
}

func TestReplicasShareAJobThatKeepsItsModelAndLetsCallsThrough(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, storage servertest.Storage) {
		const count = 1200
		u, next := jobUser(t, storage), filepath.Join(t.TempDir(), "next")
		require.NoError(t, edited(t, exportTiny(t), func(_ *medrelv1.Manifest, files map[string][]byte) { files[bundle.CardFile] = []byte("next") }).WriteDir(t.Context(), next))
		// With no queue, a call that had to wait for the job's documents would be refused.
		replicas := []*server{u.launch("--queue=0"), u.launch("--queue=0")}
		conn := replicas[0].ready().dial(rpc.Credentials{})
		c, remote := client.New(conn), u.with("MEDREL_SERVER="+replicas[1].ready().Listen)
		created, err := c.Jobs.CreateJob(t.Context(), &medrelv1.CreateJobRequest{RequestId: "key", Settings: &medrelv1.JobSettings{Model: "tiny"}})
		require.NoError(t, err)
		first := created.GetJob().GetModelVersion()
		remote.ok("", "model", "import", "tiny", next)
		remote.ok("", "model", "promote", "tiny@2")

		id := remote.submit(trainertest.Corpus(count, 6), "--request-id", "key")
		require.Equal(t, created.GetJob().GetId(), id)
		calls := 0
		for ; getJob(t, c, id).GetEndTime() == nil; calls++ {
			reply, err := medrelv1.NewExtractionServiceClient(conn).Extract(t.Context(), tiny(note))
			require.NoError(t, err)
			require.NotEqual(t, first, reply.GetModelVersion())
		}
		assert.Greater(t, calls, 1)
		results := responses(t, remote.ok("", "job", "results", id))
		require.Len(t, results, count)
		for _, result := range results {
			require.Equal(t, first, result.GetModelVersion())
		}
		one, other := len(replicas[0].audit("JobService:document")), len(replicas[1].audit("JobService:document"))
		assert.Positive(t, min(one, other))
		assert.Equal(t, count, one+other)

		url := "http://" + replicas[0].HTTP + "/v1/jobs/" + id
		assert.Contains(t, u.request(http.DefaultClient, http.MethodGet, url, "").body, "JOB_STATE_DONE")
		assert.Equal(t, http.StatusOK, u.request(http.DefaultClient, http.MethodDelete, url, "").status)
		assert.Equal(t, http.StatusNotFound, u.request(http.DefaultClient, http.MethodGet, url, "").status)
	})
}

func TestAJobWaitsForServicesThatAreDown(t *testing.T) {
	u, args := jobUser(t, servertest.Storage{Home: t.TempDir()}), []string{"gateway"}
	var inference *server
	for _, name := range []string{"tokenizer", "candidates", "inference"} {
		inference = u.launch(name).ready()
		args = append(args, "--"+name, inference.Listen)
	}
	inference.kill()
	gateway := u.launch(args...).ready()
	remote := u.with("MEDREL_SERVER=" + gateway.Listen)
	id := remote.submit(note)
	// Each try is four of these, and a document has three tries.
	require.Eventually(t, func() bool {
		log, err := os.ReadFile(filepath.Join(gateway.dir, "stderr"))
		return err == nil && strings.Count(string(log), "a service did not answer") > 12
	}, patience, glance)
	u.launch("inference", "--listen", inference.Listen)
	assert.Len(t, responses(t, remote.ok("", "job", "results", id))[0].GetRelations(), 1)
}
