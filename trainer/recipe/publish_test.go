package recipe_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/trainertest"
)

func TestPublishKeys(t *testing.T) {
	parse := func(publish string) (*recipe.Recipe, error) {
		return recipe.Parse([]byte(strings.Replace(trainertest.Recipe, "train.txt", "notes", 1) + "publish: " + publish))
	}
	for publish, want := range map[string]recipe.Promotion{
		"{}": recipe.Always, "{held_out: [notes2]}": recipe.IfBetter, "{held_out: [a], promote: never}": recipe.Never,
	} {
		r, err := parse(publish)
		require.NoError(t, err)
		require.Equal(t, want, r.Publish.Promote)
		require.NoError(t, r.CheckPortable())
	}
	for publish, want := range map[string]string{
		"{promote: if_better}":            "must name the files",
		"{promote: yes}":                  "must be always",
		"{held_out: [./development.txt]}": "no file of publish.held_out",
		"{held_out: [notes/1.txt]}":       "no file of publish.held_out",
		"{held_out: [.]}":                 "no file of publish.held_out",
	} {
		_, err := parse(publish)
		require.ErrorContains(t, err, want)
	}
	for _, file := range []string{"/notes2", "../notes2", "a/../notes2"} {
		r, err := parse("{held_out: [" + file + "]}")
		require.NoError(t, err)
		require.ErrorContains(t, r.CheckPortable(), "only what was uploaded")
	}
}
