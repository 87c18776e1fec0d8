package main

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
	"github.com/gpuelem/gpuelem/nvrtc"
)

var archName = regexp.MustCompile(`^(?:sm|compute)_(\d{1,4})([a-z]?)$`)

func dumpCommand() *cobra.Command {
	var (
		kernel     kernelFlags
		emit, arch string
		generic    bool
	)
	cmd := &cobra.Command{
		Use:   "dump BODY [OPERAND...]",
		Short: "Print the CUDA C, PTX or cubin of a kernel",
		Long: `Print the code that run would use for these operands, of which only the types and
layouts count. With no operands, each input is a contiguous array of its declared
type, else of float32, with one axis of 4096, or those of --shape, before any core
dimensions. This needs no GPU, and NVRTC only for PTX or a cubin.

` + operandHelp,
		Example: `  gpuelem dump 'out = a*b'
  gpuelem dump 'out = x + b' 'x=float16[128,256,56,56]' 'b=float16[256,1,1]'
  gpuelem dump 'out = a*b' --emit cubin --arch sm_80 > mul.cubin`,
		RunE: func(cmd *cobra.Command, words []string) error {
			target, number, err := compileTarget(emit, arch)
			if err != nil {
				return err
			}
			entry, err := kernel.entry(words)
			if err != nil {
				return err
			}
			source, err := render(entry, generic)
			if err != nil {
				return err
			}
			code := []byte(source)
			if target != "" {
				if code, err = compile(source, target, number, entry.FastMath); err != nil {
					return codegen.Locate(err, source)
				}
			}
			_, err = cmd.OutOrStdout().Write(code)
			return err
		},
	}
	kernel.register(cmd)
	cmd.Flags().StringVar(&emit, "emit", "cuda", "`form` of the code: cuda, ptx or cubin")
	cmd.Flags().StringVar(&arch, "arch", "sm_90", "GPU `architecture` of the PTX or cubin")
	cmd.Flags().BoolVar(&generic, "generic", false, "show the variant that is right for any layout")
	return cmd
}

// compileTarget returns NVRTC's name for what the flags ask, or "" for the source, and the architecture's number.
func compileTarget(emit, arch string) (target string, number int, err error) {
	m := archName.FindStringSubmatch(arch)
	if m == nil {
		return "", 0, usagef("--arch %q is not an architecture such as sm_90", arch)
	}
	number, _ = strconv.Atoi(m[1])
	if err := cuda.CheckArch(number); err != nil {
		return "", 0, usageError{err}
	}
	switch emit {
	case "cuda":
		return "", number, nil
	case "ptx":
		return "compute_" + m[1] + m[2], number, nil
	case "cubin":
		return "sm_" + m[1] + m[2], number, nil
	}
	return "", 0, usagef("--emit %q is not cuda, ptx or cubin", emit)
}

func render(e kernelfile.Entry, generic bool) (string, error) {
	if len(e.Operands) == 0 {
		k, err := workload.Kernel(e)
		if err != nil {
			return "", err
		}
		var shapes [][]int
		shapes, e.Dim = operand.Typical{Rows: 4096, Columns: 4096, Shape: e.Shape}.Shapes(k.Args(), e.Dim)
		for i, arg := range k.Signatures()[0] {
			t := cmp.Or(arg.Type, dtype.Float32)
			if arg.Indices {
				t = dtype.Int64
			}
			if arg.In && !arg.Optional {
				e.Operands[arg.Name] = operand.RandomText(t, shapes[i])
			}
		}
	}
	job, err := workload.Check(e)
	if err != nil {
		return "", err
	}
	operands, err := job.Placeholders()
	if err != nil {
		return "", err
	}
	args := operands.Args()
	if generic {
		args = append(args, elemwise.Generic())
	}
	return job.Kernel.Source(args...)
}

func compile(source, target string, arch int, fastMath bool) ([]byte, error) {
	library, err := nvrtc.Open(nvrtc.Config{Archs: []int{arch}})
	if err != nil {
		return nil, err
	}
	if fastMath {
		return library.Compile(source, target, nvrtc.FastMath)
	}
	return library.Compile(source, target, nvrtc.Exact)
}
