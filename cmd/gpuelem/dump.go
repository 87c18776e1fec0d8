package main

import (
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gpuelem/gpuelem/internal/driver/cuda"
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
		Short: "Print the CUDA C, PTX or cubin of a kernel, or its plan or IR",
		Long: `Print the code that run would use for these operands, of which only the types and
layouts count. With no operands, each input is a contiguous array of its declared
type, else of float32, with one axis of 4096, or those of --shape, before any core
dimensions. This needs no GPU, and NVRTC only for PTX or a cubin.

` + operandHelp,
		Example: `  gpuelem dump 'out = a*b'
  gpuelem dump 'out = x + b' 'x=float16[128,256,56,56]' 'b=float16[256,1,1]'
  gpuelem dump sum 'x=float32[100000000]' --emit plan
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
			call, err := explain(entry, generic)
			if err != nil {
				return err
			}
			var text []byte
			switch emit {
			case "cuda":
				text = call.cuda()
			case "plan":
				text = call.plan()
			case "ir":
				text = []byte(call.IR)
			default:
				if text, err = call.compile(target, number); err != nil {
					return err
				}
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	kernel.register(cmd)
	cmd.Flags().StringVar(&emit, "emit", "cuda", "`form` of the code: cuda, ptx or cubin; or plan or ir")
	cmd.Flags().StringVar(&arch, "arch", "sm_90", "GPU `architecture` of the PTX or cubin")
	cmd.Flags().BoolVar(&generic, "generic", false, "show the variant that is right for any layout")
	return cmd
}

// compileTarget returns NVRTC's name for what the flags ask, or "" if it is not needed, and the architecture's number.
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
	case "cuda", "plan", "ir":
		return "", number, nil
	case "ptx":
		return "compute_" + m[1] + m[2], number, nil
	case "cubin":
		return "sm_" + m[1] + m[2], number, nil
	}
	return "", 0, usagef("--emit %q is not cuda, ptx, cubin, plan or ir", emit)
}
