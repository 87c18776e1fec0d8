package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// explained is a call that has been planned with no device.
type explained struct {
	*elemwise.Explanation
	args []elemwise.Arg
}

func explain(e kernelfile.Entry, generic bool) (explained, error) {
	if len(e.Operands) == 0 {
		if err := addTypicalOperands(&e); err != nil {
			return explained{}, err
		}
	}
	job, err := workload.Check(e)
	if err != nil {
		return explained{}, err
	}
	operands, err := job.Placeholders()
	if err != nil {
		return explained{}, err
	}
	args := operands.Args()
	if generic {
		args = append(args, elemwise.Generic())
	}
	explanation, err := job.Kernel.Explain(args...)
	return explained{explanation, job.Kernel.Args()}, err
}

func addTypicalOperands(e *kernelfile.Entry) error {
	k, err := workload.Kernel(*e)
	if err != nil {
		return err
	}
	var shapes [][]int
	shapes, e.Dim = operand.Typical{Rows: 4096, Columns: 4096, Shape: e.Shape}.Shapes(k.Args(), e.Dim)
	for i, arg := range k.Signatures()[0] {
		t := cmp.Or(arg.Type, dtype.Float32)
		if arg.Indices {
			t = dtype.Int64
		}
		if shapes[i] == nil {
			e.Operands[arg.Name] = strconv.Itoa(operand.TypicalSize)
		} else if arg.In && !arg.Optional {
			e.Operands[arg.Name] = operand.RandomText(t, shapes[i])
		}
	}
	return nil
}

// signature spells the arguments with the types that the call gave them. It leaves out the optional ones.
func (e explained) signature() string {
	var inputs, outputs []string
	for i, arg := range e.args {
		text := e.Types[i].String() + " " + arg.Name
		if arg.Dims != nil {
			// A built-in reduction's dimension has a name that no signature could.
			text += "[" + strings.ReplaceAll(strings.Join(arg.Dims, ","), "core size", "n") + "]"
		}
		if arg.In && !arg.Optional {
			inputs = append(inputs, text)
		}
		if arg.Out {
			outputs = append(outputs, text)
		}
	}
	return strings.TrimSpace(strings.Join(inputs, ", ") + " -> " + strings.Join(outputs, ", "))
}

// cuda heads each source with what it is for. That is no part of it, since calls of several types may share a source.
func (e explained) cuda() (text []byte) {
	for _, kernel := range e.Kernels {
		text = fmt.Appendf(text, "// %s\n// %s kernel, variant %s\n%s", e.signature(), e.Kind, kernel.Variant, kernel.Source)
	}
	return text
}

// compile returns each kernel's PTX or cubin, one after another.
func (e explained) compile(target string, arch int) (all []byte, err error) {
	library, err := nvrtc.Open(nvrtc.Config{Archs: []int{arch}})
	if err != nil {
		return nil, err
	}
	for _, kernel := range e.Kernels {
		options := nvrtc.Exact
		if codegen.HasFastMath(kernel.Source) {
			options = nvrtc.FastMath
		}
		code, err := library.Compile(kernel.Source, target, options)
		if err != nil {
			return nil, codegen.Locate(err, kernel.Source)
		}
		all = append(all, code...)
	}
	return all, nil
}
