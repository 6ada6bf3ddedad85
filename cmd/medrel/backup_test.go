package main

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/trainer/trainertest"
)

// backUpAndRestore follows docs/models.md, and returns the new storage.
func backUpAndRestore(t *testing.T, from servertest.Storage) servertest.Storage {
	backup, to := t.TempDir(), servertest.Storage{Home: t.TempDir()}
	if from.Database == "" {
		db, err := sql.Open("sqlite", filepath.Join(from.Home, "state", "medrel.db"))
		require.NoError(t, err)
		defer db.Close()
		_, err = db.ExecContext(t.Context(), `VACUUM INTO $1`, filepath.Join(backup, "medrel.db"))
		require.NoError(t, err)
		servertest.Run(t, "cp", "-a", filepath.Join(from.Home, "state", "blobs"), backup)
		servertest.Run(t, "cp", "-a", backup, filepath.Join(to.Home, "state"))
		return to
	}
	remote := func(blobs string) string {
		at, err := url.Parse(blobs)
		require.NoError(t, err)
		return fmt.Sprintf(":s3,provider=SeaweedFS,endpoint='%s',access_key_id=%s,secret_access_key=%s:%s%s",
			at.Query().Get("endpoint"), servertest.AccessKey, servertest.SecretKey, at.Host, at.Path)
	}
	to.Database, to.Blobs = servertest.Postgres(t), servertest.S3(t)
	dump, blobs := filepath.Join(backup, "medrel.dump"), filepath.Join(backup, "blobs")
	servertest.Run(t, "pg_dump", "--format=custom", "--file="+dump, "--dbname="+from.Database)
	servertest.Run(t, "rclone", "--config="+os.DevNull, "copy", remote(from.Blobs), blobs)
	servertest.Run(t, "rclone", "--config="+os.DevNull, "copy", blobs, remote(to.Blobs))
	servertest.Run(t, "pg_restore", "--no-owner", "--single-transaction", "--dbname="+to.Database, dump)
	return to
}

func TestBackupAndRestore(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, storage servertest.Storage) {
		u, dir := offlineUser(t, storage), t.TempDir()
		recipe := trainertest.Write(t, dir, "epochs: 4", "epochs: 1")
		first := u.ok("", "model", "import", "tiny", exportTiny(t))
		// A gateway whose trainer is gone is in use, and has a job that waits.
		trainer := u.launch("trainer").ready()
		remote := u.with("MEDREL_SERVER=" + u.serve("gateway", "--trainer", trainer.Listen))
		blocker := strings.TrimSpace(remote.ok("", "train", trainertest.Write(t, t.TempDir(), "epochs: 4", "epochs: 100000"), "--detach"))
		waiting := strings.TrimSpace(remote.ok("", "train", recipe, "--detach"))
		trainer.stop()
		u.ok("", "training", "cancel", blocker)

		restored := offlineUser(t, backUpAndRestore(t, storage))
		for _, list := range []string{"model", "asset", "training"} {
			assert.Equal(t, u.ok("", list, "list"), restored.ok("", list, "list"))
		}
		restored = restored.with("MEDREL_SERVER=" + restored.serve("--model=tiny"))
		assert.Equal(t, restored.ok("", "training", "watch", waiting), restored.extract(note, "--model=tiny")[0].GetModelVersion()+"\n")
		assert.Equal(t, first, restored.ok("", "model", "rollback", "tiny"))
	})
}
