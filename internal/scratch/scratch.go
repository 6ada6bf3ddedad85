// Package scratch makes private temporary folders that do not outlast their
// process for long, even if it is killed: they may hold patients' text.
package scratch

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const prefix = "medrel-scratch-"

// New returns an empty folder, and a function that deletes it.
func New() (dir string, remove func(), err error) {
	Sweep()
	if dir, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	unlock, err := lock(dir, 0)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, err
	}
	return dir, func() {
		_ = os.RemoveAll(dir) // Sweep tries again.
		unlock()
	}, nil
}

// Sweep deletes this user's folders whose processes have died.
func Sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		// An empty folder may be so new that it is not locked yet.
		dir := filepath.Join(os.TempDir(), entry.Name())
		if held, _ := os.ReadDir(dir); len(held) == 0 {
			continue
		}
		if unlock, err := lock(dir, syscall.LOCK_NB); err == nil {
			_ = os.RemoveAll(dir)
			unlock()
		}
	}
}

func lock(dir string, how int) (unlock func(), err error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|how); err != nil {
		_ = file.Close()
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}
