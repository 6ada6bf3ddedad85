//go:build servers

package chart_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/trainer/trainertest"
)

// admin runs medrel's commands against the release.
type admin struct{ shell }

// followNotes runs the commands of NOTES.txt that get the credentials and make the first call.
func followNotes(n *node, notes string) admin {
	n.Helper()
	s := n.shell
	s.dir = n.TempDir()
	var script string
	for _, line := range regexp.MustCompile(`(?m)^    .*\n`).FindAllString(notes, -1) {
		if !regexp.MustCompile(` wait |helm test|port-forward`).MatchString(line) {
			script += line
		}
	}
	_, port, _ := strings.Cut(n.forward(8443), ":")
	require.Contains(n, script, " https://localhost:8443/")
	script = strings.Replace(script, " https://localhost:8443/", " --ipv4 https://localhost:"+port+"/", 1)
	assert.Contains(n, s.run("bash", "-euo", "pipefail", "-c", script), `"modelVersion"`)
	s.env = []string{"MEDREL_SERVER=" + n.forward(50051), "MEDREL_SERVER_CA=" + s.dir + "/medrel-ca.crt", "MEDREL_TOKEN_FILE=" + s.dir + "/medrel.key"}
	s.dir = scratch
	return admin{s}
}

// agreesWith compares the release's answers, byte for byte, with those of one process on SQLite.
func (a admin) agreesWith(user shell) {
	a.Helper()
	corpus := filepath.Join(a.TempDir(), "corpus.txt")
	require.NoError(a, os.WriteFile(corpus, []byte(trainertest.Corpus(40, 7)), 0o600))
	for _, entities := range []string{"given", "find"} {
		args := []string{"extract", corpus, "--to=jsonl", "--threshold=0", "--entities=" + entities}
		want := user.run(medrel(), args...)
		require.Greater(a, strings.Count(want, `"probability"`), 20)
		assert.Equal(a, want, a.run(medrel(), args...))
		job := a.run(medrel(), append([]string{"job", "submit"}, args[1:]...)...)
		assert.Equal(a, want, a.run(medrel(), "job", "results", strings.TrimSpace(job)))
	}
	predicted := filepath.Join(a.TempDir(), "predicted.txt")
	require.NoError(a, os.WriteFile(predicted, []byte(a.run(medrel(), "extract", corpus, "--to=pubtator")), 0o600))
	assert.Equal(a, user.run(medrel(), "score", "cdr", corpus, predicted, "--json"), a.run(medrel(), "score", "cdr", corpus, predicted, "--json"))
}

// trainsAs checks that a model trained by the release answers as the one trained locally does.
func (a admin) trainsAs(user shell) {
	a.Helper()
	recipe := trainertest.Write(a.T, a.TempDir(), "name: tiny", "name: ward")
	a.run(medrel(), "train", recipe)
	modelNames := regexp.MustCompile(`"model(Version)?": ?"\w+"`)
	answers := func(s shell, model string) string {
		return modelNames.ReplaceAllString(s.run(medrel(), "extract", "development.txt", "--to=jsonl", "--threshold=0", "--model="+model), "")
	}
	assert.Equal(a, answers(user, "cdr"), answers(a.shell, "ward"))
}

func TestSixProcessesAgreeWithOne(t *testing.T) {
	user, o := newUser(t), newOperator(t)
	o.kubectl("create", "secret", "generic", "postgres", "--from-literal=url="+servertest.Postgres(t))
	values := []string{withStorage, "--set-literal=s3.url=" + servertest.S3(t)}
	o.kubectl("create", "secret", "generic", "s3",
		"--from-literal=AWS_ACCESS_KEY_ID="+servertest.AccessKey, "--from-literal=AWS_SECRET_ACCESS_KEY="+servertest.SecretKey)
	notes := o.deploy(values...)
	n := newNode(o)
	require.Len(t, n.pods, 6)
	gateway := n.pod("gateway")

	// The registry is empty until the gateway's pod starts.
	for _, p := range n.pods {
		if p != gateway {
			p.start()
		}
	}
	for _, target := range []string{"tokenizer", "candidates", "inference"} {
		p := n.pod(target)
		p.await(func() bool { return strings.Contains(p.log(), "not ready until a model is registered") })
		assert.True(t, p.live(), target)
		assert.False(t, p.ready(), target)
		assert.False(t, p.admits(n.pod("scorer"), p.port("grpc")), "only the gateway reaches %s", target)
	}
	gateway.start()
	for _, p := range n.pods {
		p.await(p.ready)
	}

	a := followNotes(n, notes)
	a.agreesWith(user)
	a.trainsAs(user)
	assert.Contains(t, n.helmTest(), "tremor")
	checkAlerts(n)

	// An upgrade renews every certificate, and adds a caller, under running pods.
	key := filepath.Join(t.TempDir(), "radiology.key")
	callers := filepath.Join(t.TempDir(), "callers.yaml")
	entry := strings.ReplaceAll(user.run(medrel(), "key", "radiology", key), "\n", "\n    ")
	require.NoError(t, os.WriteFile(callers, fmt.Appendf(nil, "auth:\n  callers:\n    %s", entry), 0o600))
	extract := func() error {
		_, _, err := a.try(medrel(), "extract", "development.txt", "--token-file="+key)
		return err
	}
	require.Error(t, extract())
	o.deploy(append(values, "--values="+callers)...)
	n.objects = o.stored()
	gateway.refresh()
	gateway.await(func() bool { return extract() == nil })
	// The services still have the old certificates, and the admin the old key and authority.
	stop(gateway)
	gateway.start()
	gateway.await(gateway.ready)
	assert.Equal(t, user.run(medrel(), "extract", "development.txt"), a.run(medrel(), "extract", "development.txt"))
}

func TestOnePodAgreesWithOneProcess(t *testing.T) {
	user, o := newUser(t), newOperator(t)
	notes := o.deploy(single)
	n := newNode(o)
	require.Len(t, n.pods, 1)
	first := n.pod("all")
	first.start()
	first.await(first.ready)

	a := followNotes(n, notes)
	a.agreesWith(user)
	a.trainsAs(user)
	assert.Contains(t, n.helmTest(), "tremor")

	// A new pod has nothing of the old one but the claim.
	models := a.run(medrel(), "model", "list")
	stop(first)
	second := n.replicaOf(n.objects.named(t, "Deployment", first.name))
	n.pods = []*pod{second}
	second.start()
	second.await(second.ready)
	assert.Equal(t, models, followNotes(n, notes).run(medrel(), "model", "list"))
}
