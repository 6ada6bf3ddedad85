// Package task checks and reads the definition of what a model extracts.
package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/temporal"
)

const (
	// maxNameLength is the longest type that a Mention may carry.
	maxNameLength = 128
	// maxNeighbours keeps a document at the limit of mentions within the limit of pairs.
	maxNeighbours = 16
)

// Check returns the first mistake in a task, in words meant for its author.
func Check(t *medrelv1.Task) error {
	if err := checkName("the task's name", t.GetName()); err != nil {
		return err
	}
	if err := checkTypes(t.GetEntityTypes()); err != nil {
		return err
	}
	if len(t.GetRelations()) == 0 {
		return errors.New("the task has no relations: list at least one, with its label, head_type and tail_type")
	}
	for i := range t.GetRelations() {
		if err := checkRelation(t, i); err != nil {
			return err
		}
	}
	if t.GetMaxDistance() <= 0 {
		return fmt.Errorf("the task's max_distance is %d: give the most word pieces that may lie between two related mentions, such as 1024", t.GetMaxDistance())
	}
	return checkLevel(t)
}

func checkLevel(t *medrelv1.Task) error {
	switch {
	case !t.GetRelatesMentions() && (t.GetNeighbours() != 0 || t.GetTemporal()):
		return errors.New("neighbours and temporal are for a task that relates mentions")
	case t.GetNeighbours() < 0 || t.GetNeighbours() > maxNeighbours:
		return fmt.Errorf("the task's neighbours is %d: give 1 to %d, or 0 to label only given pairs", t.GetNeighbours(), maxNeighbours)
	case !t.GetTemporal():
		return nil
	case !slices.Equal(t.GetEntityTypes(), []string{temporal.Event.Type(), temporal.Time.Type()}):
		return fmt.Errorf("a temporal task's entity_types must be [%s, %s]", temporal.Event.Type(), temporal.Time.Type())
	}
	for _, r := range t.GetRelations() {
		if temporal.Merge(r.GetLabel()) == temporal.Unknown {
			return fmt.Errorf("%q is not a temporal label: use BEFORE, AFTER and OVERLAP, or i2b2's eight", r.GetLabel())
		}
	}
	return nil
}

// Swapped returns the label that says of tail and head what label says of head
// and tail, or "" if the task has none.
func Swapped(t *medrelv1.Task, label string) string {
	for _, r := range t.GetRelations() {
		switch {
		case r.GetLabel() == label && r.GetSymmetric():
			return label
		case r.GetLabel() == label && r.GetInverse() != "":
			return r.GetInverse()
		case r.GetInverse() == label:
			return r.GetLabel()
		}
	}
	return ""
}

// GivenPairs says whether a task's models only label pairs that they are given.
func GivenPairs(t *medrelv1.Task) bool { return t.GetRelatesMentions() && t.GetNeighbours() == 0 }

// Has says whether a label is the task's.
func Has(t *medrelv1.Task, label string) bool {
	return slices.ContainsFunc(t.GetRelations(), func(r *medrelv1.RelationType) bool { return r.GetLabel() == label })
}

// Labels returns the indexes into t.Relations of those with these argument
// types. A symmetric relation too fits only in the order that it was declared
// in, so that a pair of two types is tried once.
func Labels(t *medrelv1.Task, headType, tailType string) []int {
	var fitting []int
	for i, r := range t.GetRelations() {
		if r.GetHeadType() == "" || r.GetHeadType() == headType && r.GetTailType() == tailType {
			fitting = append(fitting, i)
		}
	}
	return fitting
}

func checkTypes(types []string) error {
	if len(types) == 0 {
		return errors.New(`the task has no entity_types: list at least one, such as "Chemical"`)
	}
	for i, name := range types {
		if err := checkName(fmt.Sprintf("entity type %d", i+1), name); err != nil {
			return err
		}
		if slices.ContainsFunc(types[:i], func(earlier string) bool { return strings.EqualFold(earlier, name) }) {
			return fmt.Errorf("entity type %q is listed twice (letter case does not count): remove one", name)
		}
	}
	return nil
}

func checkRelation(t *medrelv1.Task, i int) error {
	r := t.GetRelations()[i]
	if err := checkName(fmt.Sprintf("the label of relation %d", i+1), r.GetLabel()); err != nil {
		return err
	}
	if r.GetInverse() != "" && (!t.GetRelatesMentions() || r.GetSymmetric() || !Has(t, r.GetInverse())) {
		return fmt.Errorf("relation %q has the inverse %q: that is for a directed relation between mentions, and must be a label of the task", r.GetLabel(), r.GetInverse())
	}
	anyType := t.GetRelatesMentions() && r.GetHeadType() == "" && r.GetTailType() == ""
	for _, argument := range [][2]string{{"head_type", r.GetHeadType()}, {"tail_type", r.GetTailType()}} {
		if !anyType && !slices.Contains(t.GetEntityTypes(), argument[1]) {
			return fmt.Errorf("relation %q has %s %q: use one of the task's entity_types (%s)",
				r.GetLabel(), argument[0], argument[1], strings.Join(t.GetEntityTypes(), ", "))
		}
	}
	for _, earlier := range t.GetRelations()[:i] {
		same := earlier.GetHeadType() == r.GetHeadType() && earlier.GetTailType() == r.GetTailType()
		swapped := earlier.GetHeadType() == r.GetTailType() && earlier.GetTailType() == r.GetHeadType()
		if earlier.GetLabel() == r.GetLabel() && (same || swapped && (earlier.GetSymmetric() || r.GetSymmetric())) {
			return fmt.Errorf("relation %q between %s and %s is listed twice: remove one", r.GetLabel(), r.GetHeadType(), r.GetTailType())
		}
	}
	return nil
}

// checkName keeps a name fit to be a column of a tab-separated line.
func checkName(what, name string) error {
	switch {
	case name == "":
		return fmt.Errorf("%s is empty: give one", what)
	case utf8.RuneCountInString(name) > maxNameLength:
		return fmt.Errorf("%s is longer than %d characters: shorten it", what, maxNameLength)
	case name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%s, %q, has a control character or white space at an end: remove it", what, name)
	}
	return nil
}
