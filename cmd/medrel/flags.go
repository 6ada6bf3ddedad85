package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

// choiceFlag takes one of a few words, in any letter case.
type choiceFlag struct {
	value   *string
	allowed []string
}

func choice[T ~string](value *string, allowed ...T) pflag.Value {
	c := choiceFlag{value: value}
	for _, word := range allowed {
		c.allowed = append(c.allowed, string(word))
	}
	return c
}

func (c choiceFlag) String() string { return *c.value }

func (c choiceFlag) Type() string { return strings.Join(c.allowed, "|") }

func (c choiceFlag) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.allowed, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

// enumValue returns the value of a contract's enum that a word stands for.
func enumValue[E ~int32](values map[string]int32, prefix, word string) E {
	return E(values[prefix+strings.ToUpper(word)])
}

// entitySources are the values of --entities.
var entitySources = map[string]medrelv1.EntitySource{
	"given": medrelv1.EntitySource_ENTITY_SOURCE_GIVEN,
	"find":  medrelv1.EntitySource_ENTITY_SOURCE_FIND,
}

// pairSources are the values of --pairs.
var pairSources = map[string]medrelv1.PairSource{
	"given": medrelv1.PairSource_PAIR_SOURCE_GIVEN,
	"find":  medrelv1.PairSource_PAIR_SOURCE_FIND,
}

// offsetUnits are the values of --offsets, other than the default.
var offsetUnits = map[string]medrelv1.OffsetUnit{
	"utf-8":  medrelv1.OffsetUnit_OFFSET_UNIT_UTF8,
	"utf-16": medrelv1.OffsetUnit_OFFSET_UNIT_UTF16,
}

func registerInput(flags *pflag.FlagSet, options *formats.ReadOptions) {
	flags.Var(choice(&options.From, formats.InputFormats()...), "from", "the input format (default: told by the content)")
	flags.StringVar(&options.Encoding, "encoding", "", "the `name` of the input's encoding, such as windows-1252 (default: the one that the file declares, else UTF-8)")
	for _, role := range formats.ColumnRoles() {
		flags.Func(role+"-column", "the `name` of the column that holds the "+role+", in CSV, TSV or JSON lines", func(name string) error {
			if options.Columns == nil {
				options.Columns = map[string]string{}
			}
			options.Columns[role] = name
			return nil
		})
	}
}

func registerSource(flags *pflag.FlagSet, options *formats.ReadOptions) {
	options.Source = &medrelv1.Source{}
	flags.StringVar(&options.Source.System, "source", "", "the `system` that the notes come from, where they do not say")
	flags.StringVar(&options.Source.Patient, "patient", "", "whom the notes are about, where they do not say: Patient/ID, or an identifier as `system|value`")
	flags.StringVar(&options.Source.Encounter, "encounter", "", "their encounter, where they do not say: Encounter/ID, or an identifier as `system|value`")
	flags.StringVar(&options.Source.Date, "date", "", "their date in ISO 8601, where they do not say, as `YYYY-MM-DD`")
}
