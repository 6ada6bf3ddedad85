package formats

import (
	"fmt"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// writeTimeline puts an arrow between two steps only where their order is known.
func writeTimeline(out *output, result *medrelv1.ExtractResponse) {
	steps := result.GetTimeline()
	numberWidth, timeWidth := len(number(int32(len(steps)))), 0
	for _, step := range steps {
		timeWidth = max(timeWidth, min(columnsOf(OneLine(step.GetTime())), widestName))
	}
	joint := indent + strings.Repeat(" ", numberWidth-1)
	out.printf("\nTimeline\n")
	for i, step := range steps {
		previous := int32(i - 1)
		var earlier []string
		for _, before := range slices.Sorted(slices.Values(step.GetAfter())) {
			if before != previous {
				earlier = append(earlier, number(before+1))
			}
		}
		link, also := "↓", " also"
		if !slices.Contains(step.GetAfter(), previous) {
			link, also = "┊ order unknown", ""
		}
		if len(earlier) > 0 {
			link += fmt.Sprintf(" (%d is%s after %s)", i+1, also, strings.Join(earlier, ", "))
		}
		if i > 0 {
			writeWrapped(out, joint, joint, link)
		}
		lead := fmt.Sprintf("%s%*d  ", indent, numberWidth, i+1)
		if timeWidth > 0 {
			lead += padded(OneLine(step.GetTime()), timeWidth) + "  "
		}
		writeWrapped(out, lead, strings.Repeat(" ", columnsOf(lead)), stepNames(result, step))
	}
}

// assertionWords keep what did not happen to the patient from reading as if it had.
var assertionWords = map[medrelv1.Assertion]string{
	medrelv1.Assertion_ASSERTION_NEGATED:      " (negated)",
	medrelv1.Assertion_ASSERTION_HYPOTHETICAL: " (hypothetical)",
	medrelv1.Assertion_ASSERTION_SOMEONE_ELSE: " (someone else)",
}

func stepNames(result *medrelv1.ExtractResponse, step *medrelv1.TimelineStep) string {
	names := make([]string, len(step.GetEntities()))
	for i, at := range step.GetEntities() {
		entity := result.GetEntities()[at]
		if names[i] = entity.GetName(); len(entity.GetMentions()) == 1 {
			names[i] += assertionWords[result.GetMentions()[entity.GetMentions()[0]].GetAssertion()]
		}
	}
	return strings.Join(names, " · ")
}
