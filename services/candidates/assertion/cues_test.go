package assertion

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCueFileHasEveryRoleAndNoOther(t *testing.T) {
	headings := regexp.MustCompile(`(?m)^\[(.*)\]$`).FindAllStringSubmatch(cueFile, -1)
	assert.Len(t, headings, len(roleNames))
	for _, heading := range headings {
		assert.Contains(t, roleNames, heading[1])
	}
}
