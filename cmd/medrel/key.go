package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/medrel/medrel/internal/auth"
	"github.com/medrel/medrel/internal/caller"
)

func newKey() *cobra.Command {
	var names []string
	cmd := &cobra.Command{
		Use:   "key NAME FILE",
		Short: "Make an API key for a caller",
		Long: "Write a new API key to FILE, for the caller, and print the entry that admits it, for the file of `medrel serve --callers`.\n" +
			"The entry holds only the key's hash.",
		Example: example("medrel key radiology radiology.key --roles extract >> callers.yaml"),
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			var roles []caller.Role
			for _, name := range names {
				roles = append(roles, caller.Role(name))
			}
			key, entry, err := auth.NewKey(args[0], roles)
			if err != nil {
				return err
			}
			file, err := os.OpenFile(args[1], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return fmt.Errorf("a key needs a new file: %w", err)
			}
			_, err = fmt.Fprintln(file, key)
			if err := errors.Join(err, file.Close()); err != nil {
				return err
			}
			return yaml.NewEncoder(os.Stdout).Encode([]auth.Entry{entry})
		},
	}
	cmd.Flags().StringSliceVar(&names, "roles", []string{string(caller.Extract)}, fmt.Sprintf("the caller's `roles`, from %v", caller.Roles()))
	return cmd
}
