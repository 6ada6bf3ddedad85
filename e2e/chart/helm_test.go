//go:build servers

// Package chart_test installs charts/medrel on a real API server, and runs its pods as processes.
package chart_test

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/medrel/medrel/internal/servertest"
)

const (
	repository = "../.."
	chart      = repository + "/charts/medrel"
	// release is not "medrel", which would hide a name that ignores the release's.
	release = "ward"
	prefix  = release + "-medrel"

	withImage   = "--set=image.repository=registry.invalid/medrel"
	withStorage = "--set=postgres.secret=postgres,s3.url=s3://medrel,s3.secret=s3"
	single      = "--set=profile=single"
)

// scratch lasts as long as all the tests.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "medrel-chart"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	servertest.Main(m)
}

// shell runs programs in a folder, with these variables and no others.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:noctx // a server outlives its test's context, to be stopped gently
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s shell) try(program string, args ...string) (stdout, stderr string, err error) {
	var out, errs bytes.Buffer
	cmd := s.command(program, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

func (s shell) run(program string, args ...string) string {
	s.Helper()
	stdout, stderr, err := s.try(program, args...)
	require.NoError(s, err, "%s %s\n%s%s", program, args, stdout, stderr)
	return stdout
}

// operator has a new namespace, which holds to the Pod Security level "restricted".
type operator struct {
	shell
	namespace string
}

func newOperator(t *testing.T) operator {
	o := operator{namespace: "test-" + strings.ToLower(rand.Text())}
	o.shell = shell{t, "", []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "KUBECONFIG=" + servertest.Kubernetes(t), "HELM_NAMESPACE=" + o.namespace,
	}}
	o.kubectl("create", "namespace", o.namespace)
	o.kubectl("label", "namespace", o.namespace, "pod-security.kubernetes.io/enforce=restricted", "pod-security.kubernetes.io/warn=restricted")
	return o
}

func (o operator) kubectl(args ...string) string {
	o.Helper()
	return o.run("kubectl", append([]string{"--namespace=" + o.namespace}, args...)...)
}

// tryHelm fails on any warning too, since that is all that a Deployment gets for breaking Pod Security.
func (o operator) tryHelm(args ...string) (string, error) {
	stdout, stderr, err := o.try("helm", args...)
	if err != nil || strings.Contains(strings.ToLower(stderr), "warn") {
		return stdout, errors.Join(err, errors.New(stderr))
	}
	return stdout, nil
}

func (o operator) helm(args ...string) string {
	o.Helper()
	stdout, err := o.tryHelm(args...)
	require.NoError(o, err)
	return stdout
}

// deploy installs or upgrades the release, and returns its NOTES.txt.
func (o operator) deploy(values ...string) string {
	o.Helper()
	var deployed struct{ Info struct{ Notes string } }
	out := o.helm(append([]string{"upgrade", "--install", release, chart, "--output=json", withImage}, values...)...)
	require.NoError(o, json.Unmarshal([]byte(out), &deployed))
	return deployed.Info.Notes
}

// stored returns what the API server holds in the namespace.
func (o operator) stored() objects {
	o.Helper()
	var list struct{ Items objects }
	kinds := "deployments,services,secrets,configmaps,networkpolicies,poddisruptionbudgets,horizontalpodautoscalers,persistentvolumeclaims,pods"
	require.NoError(o, yaml.Unmarshal([]byte(o.kubectl("get", kinds, "--output=yaml")), &list))
	return list.Items
}

// render is for kinds that the API server lacks.
func (o operator) render(values ...string) objects {
	o.Helper()
	return o.parse(o.helm(append([]string{"template", release, chart, withImage}, values...)...))
}

func (o operator) parse(manifest string) (all objects) {
	for decoder := yaml.NewDecoder(strings.NewReader(manifest)); ; {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(o, err)
		all = append(all, next)
	}
}

type object struct {
	Kind     string
	Metadata struct {
		Name   string
		Labels labels
	}
	Data map[string]string
	Spec yaml.Node
}

func specOf[T any](t *testing.T, o object) (spec T) {
	t.Helper()
	require.NoError(t, o.Spec.Decode(&spec))
	return spec
}

type objects []object

func (all objects) of(kind string) objects {
	return slices.DeleteFunc(slices.Clone(all), func(o object) bool { return o.Kind != kind })
}

func (all objects) named(t *testing.T, kind, name string) object {
	t.Helper()
	found := slices.IndexFunc(all, func(o object) bool { return o.Kind == kind && o.Metadata.Name == name })
	require.NotEqual(t, -1, found, "there is no %s %s", kind, name)
	return all[found]
}

// files returns the content of a Secret or a ConfigMap.
func (all objects) files(t *testing.T, kind, name string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for key, content := range all.named(t, kind, name).Data {
		if files[key] = content; kind == "Secret" {
			decoded, err := base64.StdEncoding.DecodeString(content)
			require.NoError(t, err)
			files[key] = string(decoded)
		}
	}
	return files
}

type labels map[string]string

func (selector labels) selects(of labels) bool {
	for name, value := range selector {
		if of[name] != value {
			return false
		}
	}
	return true
}

type selector struct {
	MatchLabels labels `yaml:"matchLabels"`
}
