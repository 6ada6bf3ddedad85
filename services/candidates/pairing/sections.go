package pairing

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/temporal"
)

// headingReach is how many characters before a time are searched for its heading.
const headingReach = 40

var (
	admissionHeading = regexp.MustCompile(`(?i)\b(admi(ssion|t) date|date of admission)\s*:?\s*$`)
	dischargeHeading = regexp.MustCompile(`(?i)\b(discharge date|date of discharge)\s*:?\s*$`)
	courseHeading    = regexp.MustCompile(`(?im)^[^\n.]{0,20}\bhospital course\b[^\n.]{0,20}(:|$)`)
)

// sections is the frame of a discharge summary, as indexes of entities.
type sections struct {
	// admission and discharge are the section times, or -1.
	admission, discharge int
	// course is the first entity under the heading of the hospital course, or their number.
	course int
}

func (s sections) isTime(entity int) bool { return entity == s.admission || entity == s.discharge }

// findSections takes for a section time the first time that a SECTIME mention
// overlaps or, without one, that stands under its heading. own is the entities' mentions.
func findSections(t *medrelv1.Task, text []rune, mentions, own []*medrelv1.Mention) sections {
	if !t.GetTemporal() {
		return sections{-1, -1, len(own)}
	}
	find := func(kind string, heading *regexp.Regexp) int {
		marked := slices.IndexFunc(mentions, func(m *medrelv1.Mention) bool {
			return strings.EqualFold(m.GetType(), "SECTIME") && strings.EqualFold(m.GetAttributes()["type"], kind)
		})
		return slices.IndexFunc(own, func(m *medrelv1.Mention) bool {
			if m.GetType() != temporal.Time.Type() {
				return false
			}
			if marked >= 0 {
				return m.GetStart() < mentions[marked].GetEnd() && mentions[marked].GetStart() < m.GetEnd()
			}
			return heading.MatchString(string(text[max(0, m.GetStart()-headingReach):m.GetStart()]))
		})
	}
	s := sections{find("ADMISSION", admissionHeading), find("DISCHARGE", dischargeHeading), len(own)}
	whole := string(text)
	if at := courseHeading.FindStringIndex(whole); at != nil {
		start := int32(utf8.RuneCountInString(whole[:at[0]]))
		s.course, _ = slices.BinarySearchFunc(own, start, func(m *medrelv1.Mention, start int32) int { return int(m.GetStart() - start) })
	}
	return s
}
