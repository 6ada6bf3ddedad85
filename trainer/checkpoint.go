package trainer

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/medrel/medrel/trainer/weights"
)

// A checkpoint is one safetensors file: the learner's state, the best epoch's
// weights under bestPrefix, and a runState as JSON in the metadata.
const (
	checkpointVersion = 1
	bestPrefix        = "best/"
	stateKey          = "run"
)

type runState struct {
	Version int `json:"version"`
	// Step is the number of steps taken, and LossSum the sum over those of the unfinished epoch.
	Step    int     `json:"step"`
	LossSum float64 `json:"lossSum"`
	Epochs  []Epoch `json:"epochs"`
	// Best indexes Epochs.
	Best int `json:"best"`
}

// identity is the same for two runs only if their recipes, data and encoders
// are. The recipe counts as its YAML values, so a comment can be edited, and a
// key that a later release adds does not part a run from its checkpoint.
func (r *Run) identity() (string, error) {
	manifest := r.data.manifest
	all, err := json.Marshal([]any{r.recipe.Values, manifest.GetDataDigests(), manifest.GetEncoder().GetChecksums()})
	return fmt.Sprintf("%.8x", sha256.Sum256(all)), err
}

func (r *Run) resume(folder, fold string) error {
	identity, err := r.identity()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	r.checkpoint = filepath.Join(folder, r.recipe.Name+"-"+identity+fold+".safetensors")
	// A kill during a save leaves its partial file behind.
	partial, _ := fs.Glob(os.DirFS(folder), "."+filepath.Base(r.checkpoint)+"*")
	for _, name := range partial {
		_ = os.Remove(filepath.Join(folder, name))
	}
	content, err := os.ReadFile(r.checkpoint)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = r.restore(content)
	}
	if err != nil {
		return fmt.Errorf("cannot resume from %s: %w; delete it to start again", r.checkpoint, err)
	}
	fmt.Fprintf(r.options.Progress, "Resuming after step %d.\n", r.state.Step)
	return nil
}

func (r *Run) restore(content []byte) error {
	saved, metadata, err := weights.ReadSafetensors(content)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(metadata[stateKey]), &r.state); err != nil {
		return err
	}
	if r.state.Version > checkpointVersion {
		return fmt.Errorf("its format is version %d, and this medrel reads up to %d", r.state.Version, checkpointVersion)
	}
	r.best = weights.Set{}
	for name, t := range saved {
		if name, ok := strings.CutPrefix(name, bestPrefix); ok {
			r.best[name] = t
		}
	}
	return r.learner.Restore(saved)
}

// save replaces the checkpoint in one step, so a kill leaves the old or the new.
func (r *Run) save() error {
	saved, err := r.learner.State()
	if err != nil {
		return err
	}
	for name, t := range r.best {
		saved[bestPrefix+name] = t
	}
	r.state.Version = checkpointVersion
	state, err := json.Marshal(r.state)
	if err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(r.checkpoint, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(r.checkpoint)))
	if err == nil {
		defer func() { _ = file.Cleanup() }()
		err = saved.WriteSafetensors(file, false, map[string]string{stateKey: string(state)})
	}
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("cannot save a checkpoint: %w", err)
	}
	if r.options.Saved != nil {
		return r.options.Saved(r.checkpoint)
	}
	return nil
}

// Forget deletes the checkpoint. Call it once the model is safely stored.
func (r *Run) Forget() error { return os.Remove(r.checkpoint) }
