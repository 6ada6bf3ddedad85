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

// entitySources are the values of --entities.
var entitySources = map[string]medrelv1.EntitySource{
	"given": medrelv1.EntitySource_ENTITY_SOURCE_GIVEN,
	"find":  medrelv1.EntitySource_ENTITY_SOURCE_FIND,
}

func registerInput(flags *pflag.FlagSet, options *formats.ReadOptions) {
	flags.Var(choice(&options.From, formats.InputFormats()...), "from", "the input format (default: told by the content)")
	flags.StringVar(&options.Encoding, "encoding", "", "the `name` of the input's encoding, such as windows-1252 (default: UTF-8)")
}
