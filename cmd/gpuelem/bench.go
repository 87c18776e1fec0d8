package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
	"github.com/gpuelem/gpuelem/internal/tools/bench"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

func benchCommand() *cobra.Command {
	var (
		kernel kernelFlags
		device deviceFlag
		asJSON bool
		check  bool
	)
	cmd := &cobra.Command{
		Use:   "bench {BODY OPERAND... | FILE.toml [NAME...]}",
		Short: "Time kernels against the speed of the device's memory",
		Long: `Time one kernel, or those of a TOML file. A kernel's floor is the time in which the
device could copy its fewest bytes: each input array once, and each output once. A view
with gaps counts as the 32-byte sectors that it touches.

` + operandHelp,
		Example: `  gpuelem bench 'out = a + b' 'a=float32[8192,16384]' 'b=float32[16384]'
  gpuelem bench testdata/bench/workloads.toml mul_f32 bias_gelu --json`,
		RunE: func(cmd *cobra.Command, words []string) error {
			jobs, err := benchJobs(cmd, &kernel, words)
			if err != nil {
				return err
			}
			return device.use(cmd, func(dev *elemwise.Device) error {
				r, err := measure(cmd.ErrOrStderr(), dev, jobs, check)
				switch {
				case len(r.rows) == 0:
					return err
				case asJSON:
					return errors.Join(err, r.printJSON(cmd.OutOrStdout()))
				default:
					return errors.Join(err, r.printTable(cmd.OutOrStdout()))
				}
			})
		},
	}
	kernel.register(cmd)
	device.register(cmd)
	cmd.ValidArgsFunction = kernel.completeBench
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, in the form that testdata/bench/peers.py writes")
	cmd.Flags().BoolVar(&check, "check", false, "also compare each kernel's results with those of its generic variant")
	return cmd
}

func isKernelFile(word string) bool { return strings.EqualFold(filepath.Ext(word), ".toml") }

// benchJobs checks all that is to be timed, before any time is spent.
func benchJobs(cmd *cobra.Command, kernel *kernelFlags, words []string) ([]workload.Job, error) {
	if len(words) == 0 || !isKernelFile(words[0]) {
		entry, err := kernel.entry(words)
		if err != nil {
			return nil, err
		}
		job, err := workload.Check(entry)
		return []workload.Job{job}, err
	}

	if flag := kernel.changed(); flag != "" {
		return nil, usagef("--%s does not apply to a file: set %s in its kernels", flag, strings.ReplaceAll(flag, "-", "_"))
	}
	path, names := words[0], words[1:]
	file, err := kernelfile.Load(path)
	if err != nil {
		return nil, err
	}
	entries := file.Entries
	if len(names) > 0 {
		entries = make([]kernelfile.Entry, len(names))
		for i, name := range names {
			if entries[i], err = file.Entry(name); err != nil {
				return nil, err
			}
		}
	}
	var jobs []workload.Job
	for _, e := range entries {
		switch job, err := workload.Check(e); {
		case err == nil:
			jobs = append(jobs, job)
		case len(names) == 0 && errors.Is(err, operand.ErrMissing) && len(e.Operands) == 0:
			reason, _, _ := strings.Cut(err.Error(), "\n")
			notef(cmd, "skipping %s: %s", e.Name, reason)
		default:
			return nil, e.Locate(err)
		}
	}
	if len(jobs) == 0 {
		return nil, fmt.Errorf("%s has no kernel that can run", path)
	}
	return jobs, nil
}

// measure carries on past a job that fails, so there may be both rows and an error.
func measure(progress io.Writer, dev *elemwise.Device, jobs []workload.Job, check bool) (_ report, err error) {
	bar := newBar(progress, "copy", 1+len(jobs))
	defer bar.Finish() //nolint:errcheck // progress is no part of the result

	b := bench.New(dev)
	defer func() { err = errors.Join(err, b.Close()) }()
	copying, err := b.Copy()
	if err != nil {
		return report{}, fmt.Errorf("timing a copy: %w", err)
	}
	r := report{device: dev.Info().Name, copying: copying}
	var failures []error
	for _, job := range jobs {
		_ = bar.Add(1)
		bar.Describe(job.Name)
		timing, err := b.Call(job)
		if check && err == nil {
			err = b.Check(job)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", job.Name, err))
		} else {
			r.rows = append(r.rows, row{job.Name, timing})
		}
	}
	return r, errors.Join(failures...)
}
