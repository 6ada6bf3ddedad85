// Package jobs_test times one large job, from raw text, on a model so small that
// what is measured is the platform. It needs `make build` and `medrel setup --runtime-only`.
//
//	go test ./bench/jobs -bench . -timeout 0 -documents 1000000
package jobs_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/trainer/trainertest"
)

var (
	count    = flag.Int64("documents", 1_000_000, "how many documents the job has")
	medrel   = flag.String("medrel", "../../bin/medrel", "the program")
	database = flag.String("database", "", "the URL of an empty PostgreSQL database (default: SQLite)")
)

// rows is about how many lines of progress are printed.
const rows = 20

func BenchmarkJob(b *testing.B) {
	address, health := serve(b)
	conn, err := rpc.Dial(address, rpc.Credentials{})
	require.NoError(b, err)
	defer conn.Close()
	c := client.New(conn)
	for b.Loop() {
		created, err := c.Jobs.CreateJob(b.Context(), &medrelv1.CreateJobRequest{Settings: &medrelv1.JobSettings{Model: "tiny"}})
		require.NoError(b, err)
		id, began := created.GetJob().GetId(), time.Now()
		go func() {
			if _, err := c.SubmitJob(b.Context(), id, documents); err != nil {
				b.Error(err)
				_ = conn.Close()
			}
		}()

		fmt.Printf("%8s %10s %10s %12s %13s\n", "seconds", "submitted", "done", "documents/s", "resident MiB")
		last, lastTime := int64(0), began
		_, err = c.WatchJob(b.Context(), id, func(job *medrelv1.Job) {
			if done := job.GetSucceeded(); done-last >= *count/rows && time.Since(lastTime) > time.Second || job.GetEndTime() != nil {
				fmt.Printf("%8.1f %10d %10d %12.0f %13.0f\n",
					time.Since(began).Seconds(), job.GetSubmitted(), done, float64(done-last)/time.Since(lastTime).Seconds(), residentMiB(b, health))
				last, lastTime = done, time.Now()
			}
		})
		require.NoError(b, err)
		b.ReportMetric(float64(*count)/time.Since(began).Seconds(), "documents/s")

		exported, began := int64(0), time.Now()
		require.NoError(b, c.JobResults(b.Context(), id, false, func(r *medrelv1.ExportResultsResponse) error {
			if result := r.GetResult(); result.GetDocumentId() != strconv.FormatInt(exported, 10) || len(result.GetRelations()) != 1 {
				return fmt.Errorf("result %d is %v", exported, result)
			}
			exported++
			return nil
		}))
		require.Equal(b, *count, exported)
		fmt.Printf("exported and checked in %.1f s, at %.0f MiB\n", time.Since(began).Seconds(), residentMiB(b, health))
	}
}

func documents(yield func(*medrelv1.Document) bool) {
	const text = trainertest.Filler + " Valproic acid caused renal failure. " + trainertest.Filler
	for i := range *count {
		if !yield(&medrelv1.Document{Id: strconv.FormatInt(i, 10), Text: text}) {
			return
		}
	}
}

// serve trains the model and starts a server, whose audit records are written and thrown away.
func serve(b *testing.B) (address, health string) {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MEDREL_") })
	env = append(env, "MEDREL_HOME="+b.TempDir(), "MEDREL_DATABASE="+*database, "MEDREL_ONNXRUNTIME="+ortlibtest.Path(b))
	train := exec.CommandContext(b.Context(), *medrel, "train", trainertest.Write(b, b.TempDir()))
	train.Env = env
	said, err := train.CombinedOutput()
	require.NoError(b, err, "%s", said)

	ports, err := servertest.FreePorts(2)
	require.NoError(b, err)
	address, health = fmt.Sprint("127.0.0.1:", ports[0]), fmt.Sprint("127.0.0.1:", ports[1])
	server := exec.CommandContext(b.Context(), *medrel, "serve", "--model", "tiny", "--listen", address, "--health", health)
	server.Env, server.Stderr = env, os.Stderr
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	require.NoError(b, server.Start())
	b.Cleanup(func() { _ = server.Wait() })
	require.Eventually(b, func() bool { return get(b, health, "/readyz") != "" }, time.Minute, 50*time.Millisecond)
	return address, health
}

// get returns "" unless the server answers 200.
func get(b *testing.B, health, path string) string {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, "http://"+health+path, nil)
	require.NoError(b, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return response.Status + "\n" + string(body)
}

var resident = regexp.MustCompile(`(?m)^process_resident_memory_bytes (\S+)$`)

func residentMiB(b *testing.B, health string) float64 {
	found := resident.FindStringSubmatch(get(b, health, "/metrics"))
	require.NotNil(b, found)
	bytes, err := strconv.ParseFloat(found[1], 64)
	require.NoError(b, err)
	return bytes / (1 << 20)
}
