package decision

import (
	"slices"
	"sort"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/temporal"
)

// Timeline orders entities by their links and their dates. Of two that
// contradict each other, the first holds.
func Timeline(entities []*medrelv1.Entity, links []Choice) []*medrelv1.TimelineStep {
	graph := temporal.NewGraph(len(entities))
	for _, link := range links {
		link.addTo(graph)
	}
	addDates(graph, entities)
	var timeline []*medrelv1.TimelineStep
	for _, step := range temporal.Timeline(graph) {
		timeline = append(timeline, &medrelv1.TimelineStep{Entities: narrow(step.Nodes), After: narrow(step.After), Time: agreedTime(entities, step.Nodes)})
	}
	return timeline
}

// addDates puts each explicit date before the later ones.
// It says nothing of two that are the same, or of which one contains the other.
func addDates(graph *temporal.Graph, entities []*medrelv1.Entity) {
	// Each is linked to a few later ones, which lead on to the rest.
	const reach = 16
	var dated []int
	for i, e := range entities {
		if e.GetTime() != "" {
			dated = append(dated, i)
		}
	}
	slices.SortStableFunc(dated, func(a, b int) int { return strings.Compare(entities[a].GetTime(), entities[b].GetTime()) })
	for _, earlier := range slices.Backward(dated) {
		time := entities[earlier].GetTime()
		next := sort.Search(len(dated), func(i int) bool {
			other := entities[dated[i]].GetTime()
			return other > time && !strings.HasPrefix(other, time)
		})
		for _, later := range dated[next:min(len(dated), next+reach)] {
			graph.Add(earlier, later, temporal.Before)
		}
	}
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
