package tcm

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Coverage says how many of the labelled pairs the literature holds.
type Coverage struct {
	Abstracts int
	// Tables are in the order of the task's relations.
	Tables []*Table
}

// Table counts the pairs of one relation.
type Table struct {
	Label      string
	Unlabelled int
	// Found are the labelled pairs that share an abstract, and Instances counts each once for every such abstract.
	Labelled, Found, Instances Count
}

// Count is a number of pairs labelled 1, and of pairs labelled 0.
type Count struct{ Related, Unrelated int }

func (c *Count) add(related bool) {
	if related {
		c.Related++
	} else {
		c.Unrelated++
	}
}

func (c Count) String() string {
	return fmt.Sprintf("%d (%d/%d)", c.Related+c.Unrelated, c.Related, c.Unrelated)
}

func (c Coverage) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Pairs of the TCM corpus in %d abstracts (related/unrelated)\n", c.Abstracts)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "relation\tunlabelled\tlabelled\tin the literature\tinstances")
	for _, t := range c.Tables {
		fmt.Fprintf(table, "%s\t%d\t%v\t%v\t%v\n", t.Label, t.Unlabelled, t.Labelled, t.Found, t.Instances)
	}
	_ = table.Flush() // a Builder does not fail
	return text.String()
}
