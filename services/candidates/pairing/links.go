package pairing

import (
	"cmp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/internal/temporal"
)

// linker pairs the mentions of a task that relates mentions. Each mention of the
// task's types is an entity of its own.
type linker struct {
	task     *medrelv1.Task
	mentions []*medrelv1.Mention
	entities []*medrelv1.Entity
	places   []place // of the entities
	sections sections
}

func linkCandidates(t *medrelv1.Task, req *medrelv1.GenerateRequest, text []rune, mentions []*medrelv1.Mention) (*medrelv1.GenerateResponse, error) {
	if task.GivenPairs(t) && !req.GetGivenPairs() {
		return nil, fault.InvalidRequest.Errorf("this model only labels pairs that it is given: send links, and ask for given pairs (--pairs given)")
	}
	if t.GetTemporal() {
		mentions = joinDates(text, mentions)
	}
	l := &linker{task: t, mentions: mentions}
	var own []*medrelv1.Mention
	for i, m := range mentions {
		if slices.Contains(t.GetEntityTypes(), m.GetType()) {
			e := &medrelv1.Entity{Type: m.GetType(), Name: m.GetText(), Mentions: []int32{int32(i)}}
			if t.GetTemporal() && m.GetType() == temporal.Time.Type() {
				e.Time, _ = temporal.NormaliseDate(m.GetText())
			}
			l.entities, own = append(l.entities, e), append(own, m)
		}
	}
	if len(own) > 0 {
		l.places = locate(req, own)
	}
	l.sections = findSections(t, text, mentions, own)

	response := &medrelv1.GenerateResponse{Mentions: mentions, Entities: l.entities}
	var pairs [][2]int
	if links := req.GetDocument().GetLinks(); req.GetGivenPairs() {
		var err error
		if pairs, err = l.givenPairs(links); err != nil {
			return nil, err
		}
		response.UnpairedLinks = int32(len(links) - len(pairs))
	} else {
		pairs = l.nearPairs()
	}
	slices.SortFunc(pairs, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	for _, p := range slices.Compact(pairs) {
		response.Candidates = append(response.Candidates, l.candidate(p[0], p[1]))
	}
	return response, nil
}

func (l *linker) fits(head, tail int) bool {
	return len(task.Labels(l.task, l.entities[head].GetType(), l.entities[tail].GetType())) > 0
}

// nearPairs pairs each entity, in both orders, with its neighbours and with the section times.
func (l *linker) nearPairs() (pairs [][2]int) {
	add := func(a, b int) {
		for _, p := range [][2]int{{a, b}, {b, a}} {
			if a != b && l.fits(p[0], p[1]) {
				pairs = append(pairs, p)
			}
		}
	}
	for a := range l.entities {
		for b := a + 1; b < min(len(l.entities), a+1+int(l.task.GetNeighbours())); b++ {
			if gap(l.places[a], l.places[b]) <= int(l.task.GetMaxDistance()) {
				add(a, b)
			}
		}
		for _, time := range []int{l.sections.admission, l.sections.discharge} {
			if time >= 0 {
				add(a, time)
			}
		}
	}
	return pairs
}

func (l *linker) givenPairs(links []*medrelv1.Link) (pairs [][2]int, err error) {
	if len(links) > limits.MentionPairs {
		return nil, fault.LimitExceeded.Errorf("the document has %d links and the limit is %d: split it", len(links), limits.MentionPairs)
	}
	byID := EntitiesByID(l.mentions, l.entities)
	for _, link := range links {
		head, hasHead := byID[link.GetFromId()]
		tail, hasTail := byID[link.GetToId()]
		if hasHead && hasTail && head != tail && l.fits(head, tail) && IsOfTask(l.task, link) {
			pairs = append(pairs, [2]int{head, tail})
		}
	}
	if len(pairs) == 0 && len(l.entities) > 1 {
		return nil, fault.InvalidRequest.Errorf("pairs are to be given, but none of the document's %d links joins two mentions of the model's types: "+
			"link mentions by their ids, or let the model find the pairs", len(links))
	}
	return pairs, nil
}

// IsOfTask is false for a link that a temporal task has no concern with, such as brat's MODIFY.
func IsOfTask(t *medrelv1.Task, link *medrelv1.Link) bool {
	return !t.GetTemporal() || link.GetType() == "" || temporal.Merge(link.GetType()) != temporal.Unknown
}

// EntitiesByID finds the entities of a task that relates mentions by their
// mentions' ids. Of two with one id, the first in the text has it.
func EntitiesByID(mentions []*medrelv1.Mention, entities []*medrelv1.Entity) map[string]int {
	byID := make(map[string]int, len(entities))
	for i, e := range slices.Backward(entities) {
		byID[mentions[e.GetMentions()[0]].GetId()] = i
	}
	delete(byID, "")
	return byID
}

func (l *linker) candidate(head, tail int) *medrelv1.Candidate {
	c := &medrelv1.Candidate{
		Head: int32(head), Tail: int32(tail), HeadMentions: l.entities[head].GetMentions(), TailMentions: l.entities[tail].GetMentions(),
	}
	switch {
	case l.sections.isTime(tail):
		c.ReadAround, c.SectionTime = new(c.GetHeadMentions()[0]), true
	case l.sections.isTime(head):
		c.ReadAround, c.SectionTime = new(c.GetTailMentions()[0]), true
	case gap(l.places[head], l.places[tail]) > int(l.task.GetMaxDistance()):
		c.ReadAround = new(max(c.GetHeadMentions()[0], c.GetTailMentions()[0]))
	}
	for _, f := range linkFeatures {
		c.Features = append(c.Features, f.value(l, head, tail))
	}
	return c
}

// linkFeatures are bound by the rule of FeatureNames.
var linkFeatures = []struct {
	name  string
	value func(l *linker, head, tail int) float32
}{
	{"next", func(_ *linker, h, t int) float32 { return flag(t-h == 1) }},
	{"previous", func(_ *linker, h, t int) float32 { return flag(h-t == 1) }},
	{"one_between", func(_ *linker, h, t int) float32 { return flag(h-t == 2 || t-h == 2) }},
	{"same_text", func(l *linker, h, t int) float32 {
		return flag(strings.EqualFold(l.entities[h].GetName(), l.entities[t].GetName()))
	}},
	{"head_position", func(l *linker, h, _ int) float32 { return l.places[h].position }},
	{"tail_position", func(l *linker, _, t int) float32 { return l.places[t].position }},
	{"head_admission", func(l *linker, h, _ int) float32 { return flag(h == l.sections.admission) }},
	{"tail_admission", func(l *linker, _, t int) float32 { return flag(t == l.sections.admission) }},
	{"head_discharge", func(l *linker, h, _ int) float32 { return flag(h == l.sections.discharge) }},
	{"tail_discharge", func(l *linker, _, t int) float32 { return flag(t == l.sections.discharge) }},
	{"in_hospital_course", func(l *linker, h, t int) float32 { return flag(max(h, t) >= l.sections.course) }},
}

var linkFeatureNames = func() (names []string) {
	for _, f := range linkFeatures {
		names = append(names, f.name)
	}
	return names
}()
