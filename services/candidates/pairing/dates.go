package pairing

import (
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/temporal"
)

// longestDate is more characters than an explicit date has.
const longestDate = 48

// joinDates makes one time of found mentions that are parts of one explicit date,
// as "12" and "March 2021" are. Given mentions stay as they are.
func joinDates(text []rune, mentions []*medrelv1.Mention) (joined []*medrelv1.Mention) {
	for _, m := range mentions {
		for len(joined) > 0 {
			last := joined[len(joined)-1]
			if last.Probability == nil || m.Probability == nil || m.GetStart() < last.GetEnd() || m.GetEnd()-last.GetStart() > longestDate {
				break
			}
			whole := string(text[last.GetStart():m.GetEnd()])
			if _, isDate := temporal.NormaliseDate(whole); !isDate {
				break
			}
			joined = joined[:len(joined)-1]
			m = &medrelv1.Mention{Start: last.GetStart(), End: m.GetEnd(), Text: whole, Type: temporal.Time.Type(), Probability: new(max(last.GetProbability(), m.GetProbability()))}
		}
		joined = append(joined, m)
	}
	return joined
}
