package corpus

import (
	"fmt"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/internal/temporal"
	"github.com/medrel/medrel/services/candidates/pairing"
)

// labelLinks labels each candidate of a task that relates mentions: as a link
// states it, in either direction, or else as the temporal links imply it.
func (d *Document) labelLinks(links []*medrelv1.Link) error {
	byID := pairing.EntitiesByID(d.Step.GetMentions(), d.Entities)
	stated, closure := map[[2]int]string{}, temporal.NewGraph(len(d.Entities))
	for _, link := range links {
		head, hasHead := byID[link.GetFromId()]
		tail, hasTail := byID[link.GetToId()]
		if !hasHead || !hasTail || link.GetType() == "" || !pairing.IsOfTask(d.task, link) {
			continue
		}
		label := d.labelOf(link)
		if label == "" {
			return fmt.Errorf("it has a link labelled %q, which is not among the recipe's task.relations", link.GetType())
		}
		if stated[[2]int{head, tail}] == "" {
			stated[[2]int{head, tail}] = label
		}
		if d.task.GetTemporal() {
			closure.Add(head, tail, temporal.Merge(label))
		}
	}
	d.Stated = len(stated)
	for _, c := range d.Step.GetCandidates() {
		head, tail := int(c.GetHead()), int(c.GetTail())
		label, swapped := stated[[2]int{head, tail}], stated[[2]int{tail, head}]
		switch implied := closure.Between(head, tail); {
		case label != "":
		case swapped != "":
			label = task.Swapped(d.task, swapped)
		case implied != temporal.Unknown:
			label = implied.String()
		}
		d.labels = append(d.labels, []string{label})
	}
	return nil
}

// labelOf returns a link's label in the task, which may have merged it, or "".
func (d *Document) labelOf(link *medrelv1.Link) string {
	for _, r := range d.task.GetRelations() {
		if strings.EqualFold(r.GetLabel(), link.GetType()) {
			return r.GetLabel()
		}
	}
	if merged := temporal.Merge(link.GetType()).String(); d.task.GetTemporal() && task.Has(d.task, merged) {
		return merged
	}
	return ""
}
