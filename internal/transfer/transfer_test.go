package transfer_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/transfer"
)

func replay(chunks []*medrelv1.FileChunk) transfer.Source {
	return func() (chunk *medrelv1.FileChunk, _ error) {
		if len(chunks) == 0 {
			return nil, io.EOF
		}
		chunk, chunks = chunks[0], chunks[1:]
		return chunk, nil
	}
}

func TestAFolderArrivesAsItWas(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	content := map[string][]byte{"notes/é 1.txt": bytes.Repeat([]byte("abc"), 1<<20), "notes/deep/empty": {}, "notes/.hidden": {1}, "other": {2}}
	for name, data := range content {
		require.NoError(t, transfer.Send(name, bytes.NewReader(data), transfer.Folder(from)))
	}
	paths, err := transfer.List(from, "./notes/", "notes/deep/empty")
	require.NoError(t, err)
	require.Equal(t, []string{"notes/deep/empty", "notes/é 1.txt"}, paths)

	var chunks []*medrelv1.FileChunk
	require.NoError(t, transfer.SendFiles(from, paths, func(chunk *medrelv1.FileChunk) error {
		chunks = append(chunks, chunk)
		return nil
	}))
	require.Len(t, chunks, 4)
	files, err := transfer.Receive(replay(chunks), transfer.Limit{Files: 2, Bytes: 3 << 20}, transfer.Folder(to))
	require.NoError(t, err)
	require.Len(t, files, 2)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(to, file.GetPath()))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(content[file.GetPath()], data))
		assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(data)), file.GetSha256())
	}
}

func TestBadStreamsWriteNothingOutside(t *testing.T) {
	parent := t.TempDir()
	for _, c := range []struct {
		want  fault.Reason
		paths []string
	}{
		{fault.InvalidRequest, nil},
		{fault.InvalidRequest, []string{""}},
		{fault.InvalidRequest, []string{"."}},
		{fault.InvalidRequest, []string{"../out"}},
		{fault.InvalidRequest, []string{"a/../../out"}},
		{fault.InvalidRequest, []string{filepath.Join(parent, "out")}},
		{fault.InvalidRequest, []string{`..\out`}},
		{fault.InvalidRequest, []string{"a\nb"}},
		{fault.InvalidRequest, []string{strings.Repeat("a", 256)}},
		{fault.InvalidRequest, []string{"a", "b", "a"}},
		{fault.InvalidRequest, []string{"a", "a/b"}},
		{fault.InvalidRequest, []string{"a/b", "a"}},
		{fault.LimitExceeded, []string{"a", "b", "c", "d"}},
		{fault.LimitExceeded, []string{"a", "a", "a", "a", "a"}},
	} {
		var chunks []*medrelv1.FileChunk
		for _, path := range c.paths {
			chunks = append(chunks, &medrelv1.FileChunk{Path: path, Data: []byte{1}})
		}
		dir := filepath.Join(parent, "in")
		_, err := transfer.Receive(replay(chunks), transfer.Limit{Files: 3, Bytes: 4}, transfer.Folder(dir))
		require.ErrorIs(t, err, c.want, c.paths)
		require.NoError(t, os.RemoveAll(dir))
		left, err := os.ReadDir(parent)
		require.NoError(t, err)
		assert.Empty(t, left, c.paths)
	}
}
