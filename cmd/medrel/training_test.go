package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/trainer/trainertest"
)

// offlineUser keeps its state in a storage, and fails its test if anything asks the hub.
func offlineUser(t *testing.T, s servertest.Storage) user {
	hub := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the hub was asked") }))
	t.Cleanup(hub.Close)
	return newUser(t, s.Home).with(s.Env()...).with("HF_ENDPOINT="+hub.URL, "HF_HOME="+t.TempDir())
}

func blobKeys(t *testing.T, s servertest.Storage, prefix string) []string {
	state, err := registry.Location(s).Open(t.Context())
	require.NoError(t, err)
	defer state.Close()
	keys, err := state.Blobs.Keys(t.Context(), prefix)
	require.NoError(t, err)
	return keys
}

// scientist calls a server with a key of their own.
type scientist struct {
	*testing.T
	*client.Client
	extraction      medrelv1.ExtractionServiceClient
	corpus, encoder string
}

func (s *scientist) upload(kind medrelv1.AssetKind, dir string, entries ...string) string {
	uploaded, err := s.Upload(s.Context(), kind, "", dir, entries...)
	require.NoError(s, err)
	return uploaded.GetDigest()
}

// request asks for trainertest's recipe with edits, and with its held-out data in a folder.
func (s *scientist) request(edits ...string) *medrelv1.CreateTrainingJobRequest {
	recipe := strings.Replace(trainertest.Recipe, "ENCODER", "someone/encoder", 1) + "publish: {held_out: [held]}\n"
	return &medrelv1.CreateTrainingJobRequest{Recipe: strings.NewReplacer(edits...).Replace(recipe), Corpus: s.corpus, Encoder: s.encoder}
}

func (s *scientist) submit(edits ...string) string {
	reply, err := s.Training.CreateTrainingJob(s.Context(), s.request(edits...))
	require.NoError(s, err)
	return reply.GetJob().GetId()
}

func (s *scientist) outcome(id string) *medrelv1.TrainingJob {
	job, err := s.WatchTraining(s.Context(), id, func(*medrelv1.TrainingJob) {})
	require.NoError(s, err)
	return job
}

func (s *scientist) publish(edits ...string) *medrelv1.Publication {
	job := s.outcome(s.submit(edits...))
	require.Equal(s, medrelv1.TrainingState_TRAINING_STATE_SUCCEEDED, job.GetState(), job)
	require.Equal(s, job.GetSteps(), job.GetStep())
	return job.GetPublication()
}

func (s *scientist) extract(ctx context.Context, model string) (*medrelv1.ExtractResponse, error) {
	return s.extraction.Extract(ctx, &medrelv1.ExtractRequest{Model: model, Document: &medrelv1.Document{Text: note}, Threshold: new(float32)})
}

// awaitCheckpoint returns a job once it has a checkpoint past a step.
func awaitCheckpoint(t *testing.T, c *client.Client, id string, step int32) (job *medrelv1.TrainingJob) {
	require.Eventually(t, func() bool {
		reply, _ := c.Training.GetTrainingJob(t.Context(), &medrelv1.GetTrainingJobRequest{Id: id})
		job = reply.GetJob()
		return job.GetCheckpointStep() > step || job.GetEndTime() != nil
	}, patience, glance)
	require.Nil(t, job.GetEndTime(), job)
	return job
}

func TestFromUploadToRollbackOverGRPC(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, storage servertest.Storage) {
		u, dir, ctx := offlineUser(t, storage), t.TempDir(), t.Context()
		trainertest.Write(t, dir)
		require.NoError(t, os.Mkdir(filepath.Join(dir, "held"), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "held", "1.txt"), []byte(trainertest.Corpus(20, 3)), 0o600))
		var callers string
		for name, roles := range map[string]string{"ann": "train", "bob": "train", "root": "admin"} {
			callers += u.ok("", "key", name, filepath.Join(dir, name), "--roles", roles)
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "callers.yaml"), []byte(callers), 0o600))
		s := u.launch("--model=", "--rate-limit=0", "--callers", filepath.Join(dir, "callers.yaml")).ready()
		as := func(name string) *scientist {
			key, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			conn := s.dial(rpc.Credentials{Token: strings.TrimSpace(string(key))})
			who := &scientist{T: t, Client: client.New(conn), extraction: medrelv1.NewExtractionServiceClient(conn)}
			who.corpus = who.upload(medrelv1.AssetKind_ASSET_KIND_CORPUS, dir, "train.txt", "development.txt", "held")
			who.encoder = who.upload(medrelv1.AssetKind_ASSET_KIND_ENCODER, filepath.Join(dir, "encoder"), ".")
			return who
		}
		ann, bob, root := as("ann"), as("bob"), as("root")
		serving := func() string {
			response, err := root.extract(ctx, "tiny")
			require.NoError(t, err)
			return response.GetModelVersion()
		}

		// A recipe reads only what was uploaded.
		noEncoder, swapped := ann.request("someone/encoder", filepath.Join(dir, "encoder")), ann.request()
		noEncoder.Encoder, swapped.Corpus = "", ann.encoder
		for cause, request := range map[string]*medrelv1.CreateTrainingJobRequest{
			"only what was uploaded":   ann.request("train.txt", filepath.Join(dir, "train.txt")),
			"inside the data folder":   ann.request("[held]", "[../encoder]"),
			"the corpus does not hold": ann.request("[held]", "[hel]"),
			"field epoch not found":    ann.request("epochs", "epoch"),
			"a server fetches none":    noEncoder,
			"is of the kind encoder":   swapped,
		} {
			_, err := ann.Training.CreateTrainingJob(ctx, request)
			assert.Equal(t, codes.InvalidArgument, status.Code(err), cause)
			require.ErrorContains(t, err, cause)
		}
		failure := ann.outcome(ann.submit("label: CID", "label: TREATS")).GetFailure()
		assert.Contains(t, failure, "not among the recipe's task.relations")

		// Only a better model is promoted, and only by its predecessor's author or an admin.
		untrained := []string{"epochs: 4", "epochs: 1", "0.003", "0.000001", "0.01", "0.000001"}
		weak := ann.publish(untrained...)
		assert.True(t, weak.GetModel().GetCurrent())
		good := ann.publish()
		assert.Contains(t, good.GetReason(), "it beats tiny@1")
		assert.NotEmpty(t, good.GetIncumbentMeasurements())
		assert.Contains(t, ann.publish(append(untrained, "width: 16", "width: 8")...).GetReason(), "does not beat tiny@2")
		assert.Contains(t, bob.publish(append(untrained, "[held]", "[held], promote: always")...).GetReason(), "only an admin may replace it")
		require.Equal(t, good.GetModel().GetVersion(), serving())

		shown, err := bob.Models.GetModel(ctx, &medrelv1.GetModelRequest{Model: "tiny"})
		require.NoError(t, err)
		assert.Contains(t, shown.GetCard(), "on the 20 documents of held")
		assert.Contains(t, shown.GetCard(), fmt.Sprintf("| given/relations | %.4f |", good.GetMeasurements()[0].GetScore().GetPrecision()))
		exported := filepath.Join(dir, "exported")
		assert.Equal(t, codes.PermissionDenied, status.Code(ann.ExportModel(ctx, "tiny", exported)))
		require.NoError(t, root.ExportModel(ctx, "tiny", exported))

		promoteUnderLoad(t, root, weak.GetModel().GetVersion(), good.GetModel().GetVersion())
		_, err = root.Models.RollbackModel(ctx, &medrelv1.RollbackModelRequest{Name: "tiny"})
		require.NoError(t, err)
		assert.Equal(t, weak.GetModel().GetVersion(), serving())

		// A job is its owner's, is made once, and stops when it is cancelled or its corpus is deleted.
		endless := ann.request("epochs: 4", "epochs: 100000")
		endless.RequestId = "once"
		first, err := ann.Training.CreateTrainingJob(ctx, endless)
		require.NoError(t, err)
		again, err := ann.Training.CreateTrainingJob(ctx, endless)
		require.NoError(t, err)
		id := first.GetJob().GetId()
		assert.Equal(t, id, again.GetJob().GetId())
		_, err = bob.Training.CancelTrainingJob(ctx, &medrelv1.CancelTrainingJobRequest{Id: id})
		assert.Equal(t, codes.NotFound, status.Code(err))
		_, err = bob.WatchTraining(ctx, id, nil)
		assert.Equal(t, codes.NotFound, status.Code(err))
		awaitCheckpoint(t, ann.Client, id, 0)
		next := bob.submit("epochs: 4", "epochs: 100000")
		_, err = ann.Training.CancelTrainingJob(ctx, &medrelv1.CancelTrainingJobRequest{Id: id})
		require.NoError(t, err)
		awaitCheckpoint(t, bob.Client, next, 0)
		_, err = bob.Assets.DeleteAsset(ctx, &medrelv1.DeleteAssetRequest{Digest: bob.corpus})
		require.NoError(t, err)
		assert.Equal(t, "its corpus was deleted", bob.outcome(next).GetFailure())
		assert.Equal(t, medrelv1.TrainingState_TRAINING_STATE_CANCELLED, ann.outcome(id).GetState())
		for who, want := range map[*scientist]int{bob: 2, root: 7} {
			jobs, err := client.AllPages(func(token string) (*medrelv1.ListTrainingJobsResponse, error) {
				return who.Training.ListTrainingJobs(ctx, &medrelv1.ListTrainingJobsRequest{PageSize: 2, PageToken: token})
			}, (*medrelv1.ListTrainingJobsResponse).GetJobs)
			require.NoError(t, err)
			assert.Len(t, jobs, want)
		}

		s.stop()
		assert.Empty(t, blobKeys(t, storage, "checkpoints/"))
		assert.Len(t, blobKeys(t, storage, "assets/"), 3, "two corpora, and one encoder for all")
		assert.NotEmpty(t, s.audit(`"job":"`+id))
		for _, secret := range []string{"valproic", servertest.PostgresPassword, servertest.SecretKey} {
			assert.NotContains(t, s.output("stderr")+s.output("stdout"), secret)
		}
	})
}

// promoteUnderLoad swaps the two versions of "tiny" while callers use it, and leaves it as it was.
func promoteUnderLoad(t *testing.T, admin *scientist, other, current string) {
	want := map[string]*medrelv1.ExtractResponse{}
	answered := map[string]*atomic.Int64{}
	for _, version := range []string{other, current} {
		response, err := admin.extract(t.Context(), version)
		require.NoError(t, err)
		response.Model = "tiny"
		want[version], answered[version] = response, &atomic.Int64{}
	}
	require.NotEqual(t, fmt.Sprint(want[other].GetRelations()), fmt.Sprint(want[current].GetRelations()))

	var finished atomic.Bool
	load, ctx := errgroup.WithContext(t.Context())
	for range 6 {
		load.Go(func() error {
			for !finished.Load() {
				got, err := admin.extract(ctx, "tiny")
				if err != nil {
					return err
				}
				if !proto.Equal(want[got.GetModelVersion()], got) {
					return fmt.Errorf("an answer is not that of its version: %v", got)
				}
				answered[got.GetModelVersion()].Add(1)
			}
			return nil
		})
	}
	goOn := func(version string) {
		goal := answered[version].Load() + 12
		require.Eventually(t, func() bool { return answered[version].Load() > goal || ctx.Err() != nil }, patience, glance)
	}
	for range 4 {
		_, err := admin.Models.PromoteModel(t.Context(), &medrelv1.PromoteModelRequest{Name: "tiny", Model: other})
		require.NoError(t, err)
		goOn(other)
		_, err = admin.Models.RollbackModel(t.Context(), &medrelv1.RollbackModelRequest{Name: "tiny"})
		require.NoError(t, err)
		goOn(current)
	}
	finished.Store(true)
	require.NoError(t, load.Wait())
}

func TestTrainingGoesOnAtAnotherReplica(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, storage servertest.Storage) {
		dir, temporary := t.TempDir(), t.TempDir()
		u := offlineUser(t, storage).with("TMPDIR=" + temporary)
		// The job must outlast two trainers. Under the race detector, fewer epochs take as long.
		epochs := "epochs: 48"
		if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			epochs = "epochs: 8"
		}
		recipe := trainertest.Write(t, dir, "epochs: 4", epochs)
		leftOnDisk := func() []string {
			found, err := filepath.Glob(filepath.Join(temporary, "*", "corpus", "*"))
			require.NoError(t, err)
			return found
		}
		killed := u.launch("trainer", "--job-lease=2s").ready()
		gateway := u.launch("gateway", "--rate-limit=0", "--trainer", killed.Listen).ready()
		c, remote := client.New(gateway.dial(rpc.Credentials{})), u.with("MEDREL_SERVER="+gateway.Listen)
		id := strings.TrimSpace(remote.ok("", "train", recipe, "--detach"))

		before := awaitCheckpoint(t, c, id, 0)
		killed.kill()
		require.NotEmpty(t, leftOnDisk())
		time.Sleep(2 * time.Second)
		// This one's lease outlasts the test, so only an orderly hand-over gives the last one the job.
		stopped := u.launch("trainer", "--listen", killed.Listen, "--job-lease=1h").ready()
		var resumed *medrelv1.TrainingJob
		for resumed = before; resumed.GetResumedStep() == 0; {
			resumed = awaitCheckpoint(t, c, id, resumed.GetCheckpointStep())
		}
		assert.GreaterOrEqual(t, resumed.GetResumedStep(), before.GetCheckpointStep())
		watching, watched := make(chan struct{}), make(chan *medrelv1.TrainingJob, 1)
		go func() {
			begun := sync.OnceFunc(func() { close(watching) })
			job, err := c.WatchTraining(t.Context(), id, func(*medrelv1.TrainingJob) { begun() })
			assert.NoError(t, err)
			begun()
			watched <- job
		}()
		<-watching
		stopped.stop()
		assert.NotContains(t, stopped.output("stderr"), "--drain-timeout")
		assert.Empty(t, leftOnDisk())

		u.launch("trainer", "--listen", killed.Listen).ready()
		select {
		case finished := <-watched:
			assert.GreaterOrEqual(t, finished.GetResumedStep(), resumed.GetCheckpointStep())
		case <-time.After(2 * patience):
			t.Fatal("the job was not handed over")
		}
		digest := remote.ok("", "training", "watch", id)
		assert.Regexp(t, id+` +tiny +succeeded .* tiny@1\. Promoted`, remote.ok("", "training", "list"))
		assert.Equal(t, newUser(t, t.TempDir()).ok("", "train", recipe), digest, "one run on a laptop gives the same bundle, card and all")
	})
}

func TestOtherKindsOfModelGoThroughAServer(t *testing.T) {
	u := offlineUser(t, servertest.Storage{Home: t.TempDir()})
	s := u.launch("--model=").ready()
	u = u.with("MEDREL_SERVER=" + s.Listen)
	short, vectors := []string{"epochs: 4", "epochs: 1"}, t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(vectors, "glove.txt"), []byte("caused 1 0\nrelieved 0 1\n"), 0o600))
	for _, recipe := range []string{
		trainertest.WriteTemporal(t, t.TempDir(), short...),
		trainertest.WriteTemporal(t, t.TempDir(), append(short, "  neighbours: 2\n", "", "family: document", "family: bert-linear")...),
		trainertest.Write(t, vectors, append(short, "name: tiny", "name: tiny\nfamily: cnn", "name: ENCODER", "vectors: glove.txt",
			"  development: [development.txt]\n", "", "mention_weight: 5", "threshold: 0.5")...),
	} {
		digest := strings.TrimSpace(u.ok("", "train", recipe))
		promoted := s.request(http.DefaultClient, http.MethodPost, "http://"+s.HTTP+"/v1/models/ward:promote", `{"model": "`+digest+`"}`)
		require.Equal(t, http.StatusOK, promoted.status, promoted.body)
		assert.Contains(t, u.ok("", "model", "show", "ward"), digest)
	}
	assert.Contains(t, u.ok("", "model", "show", "ward"), "None: the recipe has no held-out or development data")
	for path, want := range map[string]string{"models?name=ward&pageSize=1": `"ward@1"`, "assets": "ASSET_KIND_CORPUS", "trainingJobs": "TRAINING_STATE_SUCCEEDED"} {
		assert.Contains(t, s.request(http.DefaultClient, http.MethodGet, "http://"+s.HTTP+"/v1/"+path, "").body, want)
	}
}
