package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/cache"
)

func extractCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "extract BUNDLE",
		Short: "Print the kernel file that a bundle carries",
		Long: `Print the kernel file that a bundle carries, to edit it and build the bundle again. It checks
no kernel, so it also works on a bundle that is stale or has an entry that is refused.`,
		Example:           `  gpuelem extract kernels.bundle > kernels.toml`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: onlyFirst(anyFile),
		RunE: func(cmd *cobra.Command, words []string) error {
			file, err := os.Open(words[0])
			if err != nil {
				return err
			}
			defer file.Close() //nolint:errcheck // only read
			bundle, err := cache.ReadBundle(file)
			if err != nil {
				return fmt.Errorf("bundle %s: %w", words[0], err)
			}
			// The comment comes last, so that the lines keep the numbers that errors gave them.
			archs := strings.Join(bundle.Targets, ",")
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n# The bundle was built with --arch %s\n", bundle.Definitions, archs)
			return err
		},
	}
}
