//go:build servers

package chart_test

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/trainer/trainertest"
)

const (
	patience = 2 * time.Minute
	glance   = 50 * time.Millisecond
	// imageFolder is where the Dockerfile puts all of medrel.
	imageFolder = "/opt/medrel"
)

type podSpec struct {
	InitContainers []container `yaml:"initContainers"`
	Containers     []container
	Volumes        []volume
}

type deploymentSpec struct {
	Template struct {
		Metadata struct{ Labels labels }
		Spec     podSpec
	}
}

type container struct {
	Image string
	Args  []string
	Env   []struct {
		Name, Value string
		ValueFrom   struct {
			SecretKeyRef *struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
	Resources struct{ Limits map[string]string }
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

type volume struct {
	Name   string
	Secret *struct {
		Name  string `yaml:"secretName"`
		Items []struct{ Key, Path string }
	}
	ConfigMap *struct{ Name string } `yaml:"configMap"`
	Claim     *struct {
		Name string `yaml:"claimName"`
	} `yaml:"persistentVolumeClaim"`
}

var buildOnce sync.Once

// newUser has medrel with no cluster, and the model cdr. In place of the shipped one,
// which needs the hub, that is a tiny one. Its recipe and corpus are in scratch.
func newUser(t *testing.T) shell {
	user := shell{t, scratch, []string{"MEDREL_HOME=" + filepath.Join(scratch, "home"), "MEDREL_ONNXRUNTIME=" + ortlibtest.Path(t)}}
	buildOnce.Do(func() {
		shell{t, repository, os.Environ()}.run("go", "build", "-tags=onnx", "-o", medrel(), "./cmd/medrel")
		user.run(medrel(), "train", trainertest.Write(t, scratch, "name: tiny", "name: cdr"))
		user.run(medrel(), "model", "export", "cdr", inImage("models/cdr"))
		require.NoError(t, os.Mkdir(inImage("lib"), 0o700))
		require.NoError(t, os.Symlink(ortlibtest.Path(t), inImage("lib/libonnxruntime.so")))
	})
	return user
}

func inImage(path string) string { return filepath.Join(scratch, "image", path) }

func medrel() string { return inImage("bin/medrel") }

// imageEnv returns the variables of the Dockerfile's last stage.
func imageEnv(t *testing.T) (env []string) {
	dockerfile, err := os.ReadFile(repository + "/Dockerfile")
	require.NoError(t, err)
	stages := strings.Split(string(dockerfile), "\nFROM ")
	for _, match := range regexp.MustCompile(`(?m)^ENV (MEDREL_.*)`).FindAllStringSubmatch(stages[len(stages)-1], -1) {
		env = append(env, match[1])
	}
	return env
}

// pod is one replica, whose containers run as processes.
type pod struct {
	*node
	name   string
	labels labels
	spec   podSpec
	// addresses stand in for the ports of its container.
	addresses map[int]string
	volumes   string
	cmd       *exec.Cmd
}

// mount writes the pod's volumes, and returns a container's root folder.
func (p *pod) mount(c container) string {
	root := p.TempDir()
	link := func(path, to string) {
		require.NoError(p, os.MkdirAll(filepath.Dir(root+path), 0o700))
		require.NoError(p, os.Symlink(to, root+path))
	}
	link(imageFolder, inImage(""))
	for _, mount := range c.Mounts {
		v := p.spec.Volumes[slices.IndexFunc(p.spec.Volumes, func(v volume) bool { return v.Name == mount.Name })]
		dir := filepath.Join(p.volumes, v.Name)
		if v.Claim != nil {
			dir = filepath.Join(p.claims, p.objects.named(p.T, "PersistentVolumeClaim", v.Claim.Name).Metadata.Name)
		}
		require.NoError(p, os.MkdirAll(dir, 0o700))
		link(mount.Path, dir)
	}
	p.refresh()
	p.Cleanup(func() {
		assert.NoError(p, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			assert.False(p, err == nil && entry.Type().IsRegular(), "%s wrote %s, on its read-only root", p.name, path)
			return err
		}))
	})
	return root
}

// refresh gives the volumes the present content of their Secrets and ConfigMaps.
func (p *pod) refresh() {
	for _, v := range p.spec.Volumes {
		var files map[string]string
		if v.ConfigMap != nil {
			files = p.objects.files(p.T, "ConfigMap", v.ConfigMap.Name)
		} else if v.Secret != nil {
			all := p.objects.files(p.T, "Secret", v.Secret.Name)
			if files = all; v.Secret.Items != nil {
				files = map[string]string{}
			}
			for _, item := range v.Secret.Items {
				files[item.Path] = all[item.Key]
			}
		}
		for name, content := range files {
			require.NoError(p, os.MkdirAll(filepath.Join(p.volumes, v.Name), 0o700))
			require.NoError(p, os.WriteFile(filepath.Join(p.volumes, v.Name, name), []byte(content), 0o600))
		}
	}
}

// prepare returns a container's variables and arguments. Only paths and addresses differ from the chart's.
func (p *pod) prepare(c container) (shell, []string) {
	root := p.mount(c)
	env := append(imageEnv(p.T), "TMPDIR=/tmp", "HOME=/home/nonroot")
	for _, variable := range c.Env {
		if from := variable.ValueFrom.SecretKeyRef; from != nil {
			variable.Value = p.objects.files(p.T, "Secret", from.Name)[from.Key]
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	args := slices.Clone(c.Args)
	for _, words := range [][]string{env, args} {
		for i, word := range words {
			words[i] = p.rewrite(absolutePath.ReplaceAllString(word, "${1}"+root+"/"))
		}
	}
	return shell{p.T, root, env}, args
}

var absolutePath = regexp.MustCompile(`^([\w-]+=)?/`)

// run runs a container to its end.
func (p *pod) run(c container) string {
	p.Helper()
	s, args := p.prepare(c)
	return s.run(medrel(), args...)
}

// start runs the init containers, and starts the other. It must stop cleanly when the test ends.
func (p *pod) start() {
	for _, c := range p.spec.InitContainers {
		p.run(c)
	}
	s, args := p.prepare(p.spec.Containers[0])
	log, err := os.Create(filepath.Join(p.volumes, "log"))
	require.NoError(p, err)
	defer log.Close()
	p.cmd = s.command(medrel(), args...)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	require.NoError(p, p.cmd.Start())
	p.Cleanup(func() { stop(p.pods...) })
}

func (p *pod) log() string {
	log, _ := os.ReadFile(filepath.Join(p.volumes, "log"))
	return string(log)
}

func (p *pod) port(name string) int {
	for _, port := range p.spec.Containers[0].Ports {
		if port.Name == name {
			return port.Number
		}
	}
	require.FailNow(p, "no such port", "%s of %s", name, p.name)
	return 0
}

func (p *pod) passes(probe probe) bool {
	request, err := http.NewRequestWithContext(p.Context(), http.MethodGet, "http://"+p.addresses[p.port(probe.Get.Port)]+probe.Get.Path, http.NoBody)
	require.NoError(p, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (p *pod) live() bool { return p.passes(p.spec.Containers[0].Liveness) }

func (p *pod) ready() bool { return p.passes(p.spec.Containers[0].Readiness) }

func (p *pod) await(condition func() bool) {
	p.Helper()
	for began := time.Now(); !condition(); time.Sleep(glance) {
		require.NotRegexp(p, "(?m)^medrel: ", p.log(), p.name)
		require.Less(p, time.Since(began), patience, "%s\n%s", p.name, p.log())
	}
}

// stop ends pods together, since each takes seconds to drain.
func stop(pods ...*pod) {
	pods = slices.DeleteFunc(slices.Clone(pods), func(p *pod) bool { return p.cmd == nil || p.cmd.ProcessState != nil })
	for _, p := range pods {
		require.NoError(p, p.cmd.Process.Signal(syscall.SIGTERM))
	}
	for _, p := range pods {
		assert.NoError(p, p.cmd.Wait(), p.log())
	}
}
