// Package tcm reads the traditional Chinese medicine corpus of Wan et al. (2016): a
// folder of dictionaries, tables of labelled pairs, and abstracts with no annotations.
package tcm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// The corpus's names for its files, each of which may also end in ".gz". The spelling is its own.
const (
	labelsPrefix   = "candicate-relation_"
	labelsFile     = labelsPrefix + "%s2%s.txt"
	dictionaryFile = "dic_%s.txt"
	literatureFile = "tcm_literature.txt"
)

// Corpus is what a folder holds for a task.
type Corpus struct {
	// Documents are the abstracts that mention both ends of a labelled pair. They are partly labelled.
	Documents []*medrelv1.Document
	// Dictionary has each name as a mention with no offsets. Its concept id is TYPE:ID.
	Dictionary []*medrelv1.Mention
	Coverage   Coverage
}

// IsFolder says whether a path is a folder with any of the corpus's tables of pairs.
func IsFolder(path string) bool {
	entries, _ := os.ReadDir(path) // what cannot be listed is no such folder
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), labelsPrefix) })
}

// Read reads the dictionary of each of the task's entity types and the table of each
// of its relations, which is known by its two types, and searches the literature.
func Read(folder string, t *medrelv1.Task) (*Corpus, error) {
	if t.GetRelatesMentions() {
		return nil, errors.New("the TCM corpus relates concepts: leave out task.relates")
	}
	c, labels := &Corpus{}, labels{}
	names := map[string]string{}
	for _, entityType := range t.GetEntityTypes() {
		path, err := find(folder, fmt.Sprintf(dictionaryFile, strings.ToLower(entityType)))
		if err == nil {
			err = c.readDictionary(path, entityType, names)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, r := range t.GetRelations() {
		path, err := find(folder, fmt.Sprintf(labelsFile, strings.ToLower(r.GetHeadType()), strings.ToLower(r.GetTailType())))
		if err != nil {
			return nil, err
		}
		table := &Table{Label: r.GetLabel()}
		c.Coverage.Tables = append(c.Coverage.Tables, table)
		if err := labels.read(path, r, table, names); err != nil {
			return nil, err
		}
	}
	path, err := find(folder, literatureFile)
	if err != nil {
		return nil, err
	}
	return c, c.search(path, labels)
}

func find(folder, name string) (string, error) {
	for _, path := range []string{filepath.Join(folder, name), filepath.Join(folder, name+".gz")} {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the TCM corpus in %s lacks %s, which the recipe's task needs", folder, name)
}
