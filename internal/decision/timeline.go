package decision

import (
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/temporal"
)

// Timeline orders entities by their links. Of links that contradict each other, the first holds.
func Timeline(entities []*medrelv1.Entity, links []Choice) []*medrelv1.TimelineStep {
	graph := temporal.NewGraph(len(entities))
	for _, link := range links {
		graph.Add(int(link.Head), int(link.Tail), temporal.Merge(link.Label))
	}
	var timeline []*medrelv1.TimelineStep
	for _, step := range temporal.Timeline(graph) {
		timeline = append(timeline, &medrelv1.TimelineStep{Entities: narrow(step.Nodes), After: narrow(step.After), Time: agreedTime(entities, step.Nodes)})
	}
	return timeline
}

// agreedTime is the most exact of some entities' dates, if the others contain it.
func agreedTime(entities []*medrelv1.Entity, some []int) (time string) {
	for _, i := range some {
		switch own := entities[i].GetTime(); {
		case strings.HasPrefix(own, time):
			time = own
		case !strings.HasPrefix(time, own):
			return ""
		}
	}
	return time
}

func narrow(indexes []int) []int32 {
	narrowed := make([]int32, len(indexes))
	for i, index := range indexes {
		narrowed[i] = int32(index)
	}
	return narrowed
}
