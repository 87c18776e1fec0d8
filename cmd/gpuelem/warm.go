package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/elemwise"
)

func warmCommand() *cobra.Command {
	var config elemwise.WarmConfig
	cmd := &cobra.Command{
		Use:   "warm FILE.toml",
		Short: "Compile a file's kernels ahead of time, into the cache or a bundle",
		Long: `Compile the kernels of a TOML file, so that they then run on any shape and view of their
types with no compiler. With --arch, this needs no GPU. FILE may also be a bundle,
which is then compiled again for its own architectures.`,
		Example: `  gpuelem warm kernels.toml
  gpuelem warm kernels.toml --arch sm_80,sm_90 --bundle kernels.bundle
  gpuelem warm kernels.bundle --bundle kernels.bundle`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: onlyFirst(anyFile),
		RunE: func(cmd *cobra.Command, words []string) error {
			// An unset variable in a build script must not pass for a choice.
			flags := cmd.Flags()
			if flags.Changed("arch") && len(config.Archs) == 0 || flags.Changed("bundle") && config.Bundle == "" {
				return usagef("--arch and --bundle cannot be empty")
			}
			for i, arch := range config.Archs {
				config.Archs[i] = strings.TrimSpace(arch)
			}
			file, err := elemwise.LoadKernelFile(words[0])
			if err != nil {
				return err
			}
			return warm(cmd, file, config)
		},
	}
	cmd.Flags().StringSliceVar(&config.Archs, "arch", nil,
		"`architectures` to compile for, such as sm_80,sm_90 or cpu (default: the device's; a bundle then needs a GPU)")
	cmd.Flags().StringVar(&config.Device, "device", "", "`device` to compile for: cpu, cuda:N or auto")
	cmd.Flags().StringVar(&config.Bundle, "bundle", "", "also write the code into one `file`, with PTX for later GPUs")
	return cmd
}

func warm(cmd *cobra.Command, file *elemwise.KernelFile, config elemwise.WarmConfig) error {
	var bar *progressbar.ProgressBar
	config.Progress = func(done, total int) {
		if bar == nil {
			bar = newBar(cmd.ErrOrStderr(), "warming", total, progressbar.OptionThrottle(100*time.Millisecond))
		}
		_ = bar.Set(done)
	}
	report, err := file.Warm(cmd.Context(), config, logTo(cmd, false))
	if bar != nil {
		_ = bar.Finish()
	}
	if report.Fallback {
		notef(cmd, noGPU+"; to compile for a GPU, pass --arch")
	}
	if err != nil && report.Failed == 0 {
		return err
	}

	archs := strings.Join(report.Archs, ", ")
	summary := fmt.Sprintf("%s: %d compiled, %d already there", archs, report.Compiled, report.Cached)
	if report.Failed > 0 {
		notef(cmd, "%v", err)
		summary, err = fmt.Sprintf("%s, %d failed", summary, report.Failed), errReported
	}
	switch {
	case config.Bundle != "" && err == nil:
		summary += "; wrote " + config.Bundle
	case config.Bundle != "":
		summary += "; wrote no bundle"
	}
	_, writeErr := fmt.Fprintln(cmd.OutOrStdout(), summary)
	return errors.Join(err, writeErr)
}
