package task_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
)

func herbal() *medrelv1.Task {
	return &medrelv1.Task{
		Name: "herbal", EntityTypes: []string{"Herb", "Formula", "Disease"}, MaxDistance: 64,
		Relations: []*medrelv1.RelationType{
			{Label: "treats", HeadType: "Herb", TailType: "Disease"},
			{Label: "treats", HeadType: "Formula", TailType: "Disease"},
			{Label: "causes", HeadType: "Herb", TailType: "Disease"},
			{Label: "goes with", HeadType: "Herb", TailType: "Formula", Symmetric: true},
		},
	}
}

func TestCheckNamesTheMistake(t *testing.T) {
	require.NoError(t, task.Check(herbal()))
	require.ErrorContains(t, task.Check(nil), "name is empty")
	for want, spoil := range map[string]func(*medrelv1.Task){
		"no entity_types":                     func(k *medrelv1.Task) { k.EntityTypes = nil },
		"entity type 2 is empty":              func(k *medrelv1.Task) { k.EntityTypes[1] = "" },
		`"HERB" is listed twice`:              func(k *medrelv1.Task) { k.EntityTypes[1] = "HERB" },
		"white space at an end":               func(k *medrelv1.Task) { k.EntityTypes[0] = "Herb " },
		"longer than 128":                     func(k *medrelv1.Task) { k.EntityTypes[0] = strings.Repeat("é", 129) },
		"no relations":                        func(k *medrelv1.Task) { k.Relations = nil },
		"label of relation 3 is empty":        func(k *medrelv1.Task) { k.Relations[2] = nil },
		"control character":                   func(k *medrelv1.Task) { k.Relations[0].Label = "a\tb" },
		`head_type "Drug"`:                    func(k *medrelv1.Task) { k.Relations[0].HeadType = "Drug" },
		`tail_type "disease": use one of the`: func(k *medrelv1.Task) { k.Relations[0].TailType = "disease" },
		"Herb and Disease is listed twice":    func(k *medrelv1.Task) { k.Relations[2].Label = "treats" },
		"max_distance is 0":                   func(k *medrelv1.Task) { k.MaxDistance = 0 },
		"Formula and Herb is listed twice": func(k *medrelv1.Task) {
			k.Relations = append(k.Relations, &medrelv1.RelationType{Label: "goes with", HeadType: "Formula", TailType: "Herb"})
		},
	} {
		spoilt := herbal()
		spoil(spoilt)
		assert.ErrorContains(t, task.Check(spoilt), want)
	}
}

func TestLabelsFitInTheDeclaredOrder(t *testing.T) {
	assert.Equal(t, []int{0, 2}, task.Labels(herbal(), "Herb", "Disease"))
	assert.Equal(t, []int{3}, task.Labels(herbal(), "Herb", "Formula"))
	assert.Empty(t, task.Labels(herbal(), "Formula", "Herb"))
	assert.Empty(t, task.Labels(herbal(), "Disease", "Herb"))
}
