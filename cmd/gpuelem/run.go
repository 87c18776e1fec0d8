package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/npy"
	"github.com/gpuelem/gpuelem/internal/replace"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

const queuesSetting = "CUDA_DEVICE_MAX_CONNECTIONS"

func runCommand() *cobra.Command {
	var (
		kernel kernelFlags
		device deviceFlag
		saves  []string
	)
	cmd := &cobra.Command{
		Use:   "run BODY OPERAND...",
		Short: "Run a kernel, and print or save its outputs",
		Long:  "Run a kernel over broadcast operands, and print each output that has no -o.\n\n" + operandHelp,
		Example: `  gpuelem run 'out = a*b' 'a=[[1],[2],[3]]' 'b=[10,20]'
  gpuelem run add 'a=[0,0,0]' b=1 --at '[0,2,2]'
  gpuelem run --args 'x[n] -> y[n]' 'y = x / sum(x)' 'x=[[1,3],[2,2]]' --axis 0
  gpuelem run subtract --method reduce 'a=[10,1,2]'
  gpuelem run 'q, r = divmod(a, b)' 'a=[7,-7]' b=2
  gpuelem run 'out = hi - lo' x=x.npy 'hi=x[1:]' 'lo=x[:-1]' -o out=diff.npy
  gpuelem run --args 'float32 p, float32 g -> p' 'p -= 0.1*g' 'p=[1,2]' 'g=[5,5]'
  gpuelem run --lang cuda --args 'uint32 a -> int32 out' 'out = __clz(a);' 'a=[1,255]'`,
		RunE: func(cmd *cobra.Command, words []string) error {
			entry, err := kernel.entry(words)
			if err != nil {
				return err
			}
			job, err := workload.Check(entry)
			if err != nil {
				return err
			}
			paths, err := outputPaths(saves, job.Kernel.Outputs())
			if err != nil {
				return err
			}
			// The driver sets up eight work queues by default, and one stream needs one.
			// The other seven are over a quarter of a short run's time.
			if _, set := os.LookupEnv(queuesSetting); !set {
				_ = os.Setenv(queuesSetting, "1")
			}
			if len(paths) > 0 {
				signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // which would leave the hidden files behind
			}
			var files replace.Batch
			defer files.Discard()
			err = device.use(cmd, func(dev *elemwise.Device) error { return run(cmd.OutOrStdout(), dev, job, paths, &files) })
			if err != nil {
				return err
			}
			return files.Commit()
		},
	}
	kernel.register(cmd)
	device.register(cmd)
	cmd.Flags().StringArrayVarP(&saves, "output", "o", nil,
		"save an output instead of printing it, as `NAME=FILE.npy` (may be repeated)")
	cmd.Flags().BoolVarP(&device.verbose, "verbose", "v", false, "say where each kernel's code came from")
	return cmd
}

// outputPaths checks the -o flags, and returns the file for each output that has one.
func outputPaths(saves, outputs []string) (map[string]string, error) {
	paths, err := assignments(saves, "-o", "NAME=FILE.npy")
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(paths))
	for i, name := range names {
		if !slices.Contains(outputs, name) {
			return nil, usagef("-o %s: the kernel has no such output (it has %s)", name, strings.Join(outputs, ", "))
		}
		for _, other := range names[:i] {
			if replace.Same(paths[other], paths[name]) {
				return nil, usagef("-o: %s and %s cannot both be saved in %s", other, name, paths[name])
			}
		}
	}
	return paths, nil
}

// run adds the outputs that have a path to files, and prints the others if all went well.
func run(
	w io.Writer, dev *elemwise.Device, job workload.Job, paths map[string]string, files *replace.Batch,
) (err error) {
	operands, err := job.Load(dev)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, operands.Close()) }()

	// Closing the device frees the new outputs.
	outputs, err := job.Kernel.CallAll(operands.Args()...)
	if err != nil {
		return err
	}
	var printed strings.Builder
	for i, name := range job.Kernel.Outputs() {
		if path, saved := paths[name]; saved {
			if err := files.Add(path, func(w io.Writer) error { return npy.Write(w, outputs[i]) }); err != nil {
				return fmt.Errorf("saving %s: %w", path, err)
			}
			continue
		}
		text, err := outputs[i].Text()
		if err != nil {
			return err
		}
		if len(outputs) > 1 {
			printed.WriteString(name + " =\n")
		}
		printed.WriteString(text + "\n")
	}
	if printed.Len() > 0 {
		_, err = io.WriteString(w, printed.String())
	}
	return err
}
