package temporal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/medrel/medrel/internal/temporal"
)

func TestExplicitDatesAreNormalised(t *testing.T) {
	for want, texts := range map[string][]string{
		"2030-01-02": {
			"2030-01-02", "2030/1/2", "January 2, 2030", "Jan. 2nd 2030", "2 Jan 2030", "02-JAN-2030", "02Jan2030", "2030 Jan 2",
			"on Wednesday, the 2nd of January, 2030.", "2030年1月2日", "２０３０年１月２日", "January\u00a02,\n2030",
		},
		"2030-12-25":                {"25/12/2030", "12/25/2030", "25.12.2030"},
		"2030-03-03":                {"03/03/2030"},
		"2028-02-29":                {"29 February 2028"},
		"2014-03":                   {"March 2014", "in March of 2014", "Mar, 2014", "03/2014", "2014-03", "2014年3月"},
		"2011-12":                   {"December 2011", "2011年12月", "12/2011"},
		"2014-09":                   {"Sept 2014"},
		"2014":                      {"2014", "in 2014", "the year 2014", "2014年"},
		"2030-01-02T14:30":          {"2030-01-02 14:30", "January 2, 2030 at 2:30 p.m.", "2:30 PM on 2 Jan 2030", "2030年1月2日14时30分"},
		"2030-01-02T00:00":          {"2 Jan 2030, 12 am"},
		"2030-01-02T14:30:05Z":      {"2030-01-02T14:30:05Z"},
		"2030-01-02T14:30:05+08:00": {"2030-01-02T14:30:05+08:00"},
	} {
		for _, text := range texts {
			got, ok := temporal.NormaliseDate(text)
			assert.True(t, ok, text)
			assert.Equal(t, want, got, text)
		}
	}
}

func TestDoubtfulDatesAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"", "01/02/2030", "1.2.2030", "25/12/30", "Jan 2", "March 14", "two days later", "day 3", "2000 mg", "1500", "before 2014",
		"since March 2014", "2011-12", "2014-2016", "29 February 2030", "31/04/2030", "13/13/2030", "2030-00-10", "2030-01-00",
		"late 2014", "2030-01-02 25:00", "2030-01-02 13 pm", "2030-01-02 3", "2030-01-02 to 2030-01-05", "2030-01-02 10:00-11:00",
		"1:2000", "1990s",
	} {
		got, ok := temporal.NormaliseDate(text)
		assert.False(t, ok, "%q gave %s", text, got)
		assert.Empty(t, got, text)
	}
}
