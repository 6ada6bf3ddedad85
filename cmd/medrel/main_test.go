package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/trainer/trainertest"
)

// The tests run their own binary as medrel, so that the race detector covers it.
const asMedrel = "RUN_AS_MEDREL"

// scratch lasts as long as all the tests.
var scratch string

func TestMain(m *testing.M) {
	if os.Getenv(asMedrel) != "" {
		main()
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "medrel-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	servertest.Main(m)
}

// user runs medrel with some variables set, and none of the real user's.
type user struct {
	*testing.T
	env []string
}

func newUser(t *testing.T, home string) user {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MEDREL_") || strings.HasPrefix(v, "HF_") })
	return user{t, env}.with(asMedrel+"=1", "GORACE=atexit_sleep_ms=0", "MEDREL_HOME="+home, "MEDREL_ONNXRUNTIME="+ortlibtest.Path(t))
}

func (u user) with(variables ...string) user { return user{u.T, slices.Concat(u.env, variables)} }

var trainOnce sync.Once

// trainedUser has the model "tiny" for a default. Its corpus is in scratch.
func trainedUser(t *testing.T) user {
	u := newUser(t, filepath.Join(scratch, "home")).with("MEDREL_MODEL=tiny")
	trainOnce.Do(func() { u.ok("", "train", trainertest.Write(t, scratch)) })
	return u
}

func (u user) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(u, err)
	cmd := exec.Command(self, args...) //nolint:noctx // a server outlives its test's context, to be stopped gently
	cmd.Env = u.env
	return cmd
}

func (u user) run(stdin string, args ...string) (stdout, stderr string, status int) {
	u.Helper()
	var out, errs bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	require.NoError(u, cmd.Start())
	_ = cmd.Wait()
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func (u user) ok(stdin string, args ...string) string {
	u.Helper()
	stdout, stderr, status := u.run(stdin, args...)
	require.Zero(u, status, stderr)
	return stdout
}

// fails checks that a command prints one line on standard error and nothing else, and returns it.
func (u user) fails(stdin string, args ...string) string {
	u.Helper()
	stdout, stderr, status := u.run(stdin, args...)
	assert.Equal(u, 1, status, stderr)
	assert.Empty(u, stdout)
	assert.Regexp(u, "^medrel: [^\n]+\n$", stderr)
	assert.NotContains(u, stderr, "rpc error")
	return stderr
}

func (u user) extract(stdin string, args ...string) []*medrelv1.ExtractResponse {
	u.Helper()
	return responses(u.T, u.ok(stdin, append([]string{"extract", "--to", "jsonl"}, args...)...))
}

func responses(t *testing.T, lines string) (all []*medrelv1.ExtractResponse) {
	t.Helper()
	for line := range strings.Lines(lines) {
		all = append(all, &medrelv1.ExtractResponse{})
		require.NoError(t, protojson.Unmarshal([]byte(line), all[len(all)-1]))
	}
	return all
}
