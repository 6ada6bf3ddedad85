package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/formats"
)

// manager is a command whose subcommands each manage a gateway's state.
type manager struct {
	*cobra.Command
	target *target
}

// call is what a manager's subcommand works with.
type call struct {
	*client.Client
	ctx  context.Context
	args []string
	json bool
}

type subcommand struct {
	*cobra.Command
	json bool
}

func newManager(s *settings, name, short string) manager {
	g := manager{group(name, short), &target{settings: s}}
	g.target.register(g.PersistentFlags())
	return g
}

func (g manager) add(use, short string, args cobra.PositionalArgs, work func(call) error) *subcommand {
	sub := &subcommand{}
	sub.Command = &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		return g.target.with(cmd.Context(), []string{}, func(c *client.Client) error { return work(call{c, cmd.Context(), args, sub.json}) })
	}}
	g.AddCommand(sub.Command)
	return sub
}

func (s *subcommand) withJSON() {
	s.Flags().BoolVar(&s.json, "json", false, "print JSON, an object a line")
}

func printJSON(message proto.Message) error {
	line, err := protojson.Marshal(message)
	if err == nil {
		_, err = fmt.Printf("%s\n", line)
	}
	return err
}

// printList prints a table, or JSON if the call asks for it.
func printList[M proto.Message](c call, messages []M, heads []string, cells func(M) []string) error {
	if c.json {
		for _, message := range messages {
			if err := printJSON(message); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(heads, "\t"))
	for _, message := range messages {
		row := cells(message)
		for i, cell := range row {
			row[i] = formats.OneLine(cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func when(t *timestamppb.Timestamp) string { return t.AsTime().Format(time.RFC3339) }
