package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"phishmark/models"
)

// version is set for releases with -ldflags "-X main.version=...".
var version string

func init() {
	root.Version = programVersion()
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Print the versions of the program and its built-in model",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := models.Load("")
			if err != nil {
				return fmt.Errorf("the built-in model of version %s: %w", root.Version, err)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "phishmark %s (model %s, %s)\n", root.Version, m.Version(), runtime.Version())
			return err
		},
	})
}

func programVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
