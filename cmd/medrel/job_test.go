package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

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
