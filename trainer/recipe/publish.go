package recipe

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Promotion says when a name comes to stand for a newly trained model.
type Promotion string

// The values of publish.promote.
const (
	Always   Promotion = "always"
	IfBetter Promotion = "if_better"
	Never    Promotion = "never"
)

// Publish says what a trained model must show before it gets its name.
type Publish struct {
	// HeldOut names corpus files that training never reads.
	HeldOut []string `yaml:"held_out"`
	// Promote is IfBetter by default if there are files held out, and else Always.
	Promote Promotion `yaml:"promote"`
}

func (r *Recipe) checkPublish() error {
	p := &r.Publish
	if overlap(p.HeldOut, slices.Concat(r.Data.Train, r.Data.Development)) {
		return errors.New("no file of publish.held_out may be in data.train or data.development")
	}
	switch {
	case p.Promote == "" && len(p.HeldOut) > 0:
		p.Promote = IfBetter
	case p.Promote == "":
		p.Promote = Always
	case p.Promote == IfBetter && len(p.HeldOut) == 0:
		return errors.New("publish.promote is if_better, so publish.held_out must name the files to compare on")
	case p.Promote != Always && p.Promote != IfBetter && p.Promote != Never:
		return errors.New("publish.promote must be always, if_better or never")
	}
	return nil
}

// overlap reports whether two lists of files and folders share a file.
func overlap(some, others []string) bool {
	return slices.ContainsFunc(some, func(a string) bool {
		return slices.ContainsFunc(others, func(b string) bool { return holds(a, b) || holds(b, a) })
	})
}

// holds reports whether a path is a folder's own, or lies in it.
func holds(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

// CheckPortable refuses a recipe that reads a file outside its data folder.
func (r *Recipe) CheckPortable() error {
	for _, file := range r.Files() {
		if !filepath.IsLocal(file) || slices.Contains(strings.Split(file, "/"), "..") {
			return fmt.Errorf("the recipe names %.200q, and a server reads only what was uploaded: name files by their paths inside the data folder", file)
		}
	}
	return nil
}
