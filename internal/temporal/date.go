package temporal

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// The parts of the patterns. They see text in lower case, with single spaces.
const (
	yearPart  = `(?P<year>(?:19|20)\d\d)`
	monthPart = `(?P<month>\d\d?)`
	namePart  = `(?P<name>[a-z]{3,9})\.?`
	dayPart   = `(?P<day>\d\d?)(?:st|nd|rd|th)?`
	gapPart   = `(?:, ?| of |[ /-])`
	leadPart  = `^(?:(?:on|in|at|of|dated|during) )?(?:the )?(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? (?:the )?)?`
	restPart  = `(?:(?:,? at |, ?| |t)(?P<clock>.+))?$`
)

var (
	datePatterns = patterns(
		yearPart+`[-/.]`+monthPart+`[-/.]`+dayPart+restPart,
		`(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.]`+yearPart+restPart,
		namePart+`[ /-]?`+dayPart+gapPart+yearPart+restPart,
		dayPart+`\.?`+gapPart+`?`+namePart+gapPart+`?`+yearPart+restPart,
		yearPart+`[ /-]`+namePart+`[ /-]`+dayPart+restPart,
		yearPart+` ?年 ?`+monthPart+` ?月 ?`+dayPart+` ?[日号] ?(?P<clock>.+)?$`,
		yearPart+` ?年(?: ?`+monthPart+` ?月)?$`,
		namePart+gapPart+yearPart+`$`,
		monthPart+`[/-]`+yearPart+`$`,
		yearPart+`(?P<dash>[/-])(?P<month>\d\d)$`,
		`(?:year )?`+yearPart+`$`,
	)
	clockPattern = regexp.MustCompile(`^(?P<hour>\d\d?)(?:[:时時点](?:(?P<minute>\d\d)分?(?::(?P<second>\d\d)(?:\.\d+)?)?)?)?` +
		` ?(?:(?P<half>[ap])\.? ?m\.?|h|hrs|hours)? ?(?P<zone>z|utc|[+-](?:0\d|1[0-4]):[0-5]\d)?$`)
	clockFirst = regexp.MustCompile(`^(?:at )?(\d.*) on (.+)$`)
	dashes     = strings.NewReplacer("‐", "-", "–", "-", "−", "-")
)

func patterns(dates ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(dates))
	for i, date := range dates {
		compiled[i] = regexp.MustCompile(leadPart + date)
	}
	return compiled
}

// NormaliseDate returns the ISO 8601 form of a text that is one explicit date from
// 1900 to 2099, as exact as the text is: "2014", "2014-03", "2030-01-02" or
// "2030-01-02T14:30". It reads numbers, English and Chinese. It refuses whatever has
// two readings (01/02/2030, a two-digit year, 2011-12), is relative, is not in the
// calendar, or says more than a date ("2000 mg", "before 2014"). A time that cannot
// be read without doubt also fails.
func NormaliseDate(text string) (iso string, ok bool) {
	text = strings.Join(strings.Fields(strings.ToLower(dashes.Replace(norm.NFKC.String(text)))), " ")
	text = clockFirst.ReplaceAllString(strings.Trim(text, " .,;()"), "$2 at $1")
	for _, pattern := range datePatterns {
		if f := match(pattern, text); f != nil {
			if iso, ok := f.date(); ok {
				return iso, true
			}
		}
	}
	return "", false
}

// fields are the named groups of a match.
type fields map[string]string

func match(pattern *regexp.Regexp, text string) fields {
	groups := pattern.FindStringSubmatch(text)
	if groups == nil {
		return nil
	}
	f := fields{}
	for i, name := range pattern.SubexpNames() {
		f[name] = groups[i]
	}
	return f
}

// number returns 0 for a field that is absent.
func (f fields) number(name string) int {
	n, _ := strconv.Atoi(f[name])
	return n
}

func (f fields) date() (string, bool) {
	year, month, day := f.number("year"), f.number("month"), f.number("day")
	switch {
	case f["name"] != "":
		month = monthNamed(f["name"])
	case f["either"] != "":
		month, day = min(f.number("either"), f.number("other")), max(f.number("either"), f.number("other"))
		if day <= 12 && day != month {
			return "", false
		}
	case f["month"] == "":
		return f["year"], true
	}
	if month < 1 || month > 12 {
		return "", false
	}
	if f["day"] == "" && f["either"] == "" {
		// 2011-12 may be a span of two years.
		return fmt.Sprintf("%d-%02d", year, month), f["dash"] == "" || month != (year+1)%100
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	clock, ok := readClock(f["clock"])
	return date.Format(time.DateOnly) + clock, ok && date.Day() == day
}

// monthNamed returns 0 for a word that does not start the name of a month.
func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// readClock returns what a time of day adds to a date, which is nothing for "".
func readClock(text string) (string, bool) {
	f := match(clockPattern, text)
	if f == nil {
		return "", text == ""
	}
	hour := f.number("hour")
	switch {
	case f["half"] == "" && f["minute"] == "" && !strings.ContainsAny(text, "时時点"), f["half"] != "" && (hour < 1 || hour > 12):
		return "", false
	case f["half"] == "a":
		hour %= 12
	case f["half"] == "p":
		hour = hour%12 + 12
	}
	clock := fmt.Sprintf("T%02d:%s", hour, cmp.Or(f["minute"], "00"))
	if f["second"] != "" {
		clock += ":" + f["second"]
	}
	if f["second"] == "" && strings.HasPrefix(f["zone"], "-") {
		return "", false // 10:00-11:00 is more likely a span than a zone
	}
	zone := strings.ToUpper(strings.Replace(f["zone"], "utc", "z", 1))
	return clock + zone, hour < 24 && f.number("minute") < 60 && f.number("second") < 60
}
