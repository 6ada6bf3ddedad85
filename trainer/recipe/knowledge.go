package recipe

import "errors"

// Knowledge names what a model learns to read beside the text. Paths are in the data folder.
type Knowledge struct {
	// Files are files or folders that `medrel knowledge import` reads.
	Files []string `yaml:"files"`
	// LeaveOut names further corpus files, such as a test set, of which only the ids are read.
	LeaveOut []string `yaml:"leave_out"`
	// KeepArticles trains with what is known from the corpus's own articles, which holds its answers.
	KeepArticles bool `yaml:"keep_articles"`
}

func (k Knowledge) check(t Task) error {
	switch {
	case len(k.Files) == 0 && (k.KeepArticles || len(k.LeaveOut) > 0):
		return errors.New("knowledge.files must name the knowledge to train with")
	case len(k.Files) > 0 && t.Relates != "concepts":
		return errors.New("knowledge is for a task that relates concepts")
	}
	return nil
}
