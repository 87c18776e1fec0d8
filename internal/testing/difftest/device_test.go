package difftest_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

// This file makes a call on the device, and compares what it gives with the interpreter's answer.

// disagreement is a result that the interpreter rules out.
type disagreement struct {
	kind   string // which shrinking keeps
	detail string
}

func (d *disagreement) Error() string { return d.kind + ": " + d.detail }

// refusal returns the error with which gpuelem has declined a program, or nil if err is no such error.
func refusal(err error) *elemwise.KernelError {
	if located, ok := errors.AsType[*elemwise.KernelError](err); ok && !isFault(err) {
		return located
	}
	return nil
}

func isFault(err error) bool {
	return errors.Is(err, elemwise.ErrFault) || errors.Is(err, elemwise.ErrShape)
}

// trial is a call of a program's kernel.
type trial struct {
	program
	call
	kernel *elemwise.Kernel
}

// operands returns those of the call, with the arrays that newArray makes, and its options.
func (t trial) operands(newArray func(arg argument, shape []int) (*elemwise.Array, error)) (list []any, err error) {
	for _, arg := range t.inputs() {
		var operand any = t.sizes()[arg.name]
		if arg.typ != weak {
			if operand, err = newArray(arg, append([]int{t.cores}, t.coreShape(arg)...)); err != nil {
				return nil, err
			}
		}
		list = append(list, operand)
	}
	if t.generic {
		list = append(list, elemwise.Generic())
	}
	return list, nil
}

// source returns the CUDA C of the variant that the call takes.
func (t trial) source() (string, error) {
	operands, err := t.operands(func(arg argument, shape []int) (*elemwise.Array, error) {
		typ, err := dtype.Parse(arg.typ.name)
		return elemwise.Placeholder(typ, shape...), err
	})
	if err != nil {
		return "", err
	}
	return t.kernel.Source(operands...)
}

// check makes the call. Its error is a refusal or a *disagreement.
func (t trial) check(on elemwise.Place, want expectation) error {
	scope := elemwise.NewScope(on)
	defer scope.Close()
	arrays, err := t.run(scope)
	switch {
	case refusal(err) != nil:
		return err
	case isFault(err) && (want.fault != "" || want.isHuge):
		return nil
	case err != nil:
		return &disagreement{"an error that NumPy does not have", err.Error()}
	case want.fault != "":
		return &disagreement{"no error", "in NumPy, " + want.fault}
	}
	for _, arg := range t.args {
		if arrays[arg.name] == nil {
			continue
		}
		cores, kind := want.outputs[arg.name], "wrong values"
		if !arg.out {
			cores, kind = t.distinctData(arg), "an input was written"
		}
		if difference := formats[arg.typ].difference(arrays[arg.name], cores); difference != "" {
			return &disagreement{kind, arg.name + " " + difference}
		}
	}
	return nil
}

// run returns the arguments' arrays, once the call has finished.
func (t trial) run(on elemwise.Place) (map[string]*elemwise.Array, error) {
	arrays := map[string]*elemwise.Array{}
	operands, err := t.operands(func(arg argument, shape []int) (a *elemwise.Array, err error) {
		arrays[arg.name], err = formats[arg.typ].upload(on, t.distinctData(arg), shape)
		return arrays[arg.name], err
	})
	if err != nil {
		return nil, err
	}
	results, err := t.kernel.CallAll(append(operands, elemwise.On(on))...)
	if err != nil {
		return nil, err
	}
	for i, name := range t.kernel.Outputs() {
		arrays[name] = results[i]
	}
	// Every program has this output, and it is never empty, so it has any fault.
	return arrays, t.wait(arrays["r"])
}

// wait ends the process if a kernel hangs, since nothing else can stop one, or if it breaks the device.
func (t trial) wait(a *elemwise.Array) error {
	ctx, cancel := context.WithTimeout(context.Background(), *deadline)
	err := a.Wait(ctx)
	cancel()
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, elemwise.ErrBroken) {
		fmt.Printf("--- FAIL: seed %d, or one that ran beside it: %v\n%s\n", t.seed, err, commandLine(t.program, t.call))
		time.Sleep(time.Second) // for those to say so too
		os.Exit(1)
	}
	return err
}

// format moves elements of one type to and from the device. It is given the cores that differ, which the others repeat.
type format interface {
	upload(on elemwise.Place, cores [][]*big.Int, shape []int) (*elemwise.Array, error)
	difference(a *elemwise.Array, cores [][]*big.Int) string
}

var formats = map[elemType]format{
	int8T: goType[int8]{}, int16T: goType[int16]{}, int32T: goType[int32]{}, int64T: goType[int64]{},
	uint8T: goType[uint8]{}, uint32T: goType[uint32]{}, float32T: goType[float32]{}, float64T: goType[float64]{},
}

type goType[T int8 | int16 | int32 | int64 | uint8 | uint32 | float32 | float64] struct{}

func (goType[T]) elements(cores [][]*big.Int, count int) []T {
	var list []T
	for _, cell := range slices.Concat(cores...) {
		list = append(list, T(cell.Int64()))
	}
	return slices.Repeat(list, count/len(cores)+1)[:count*len(cores[0])]
}

func (f goType[T]) upload(on elemwise.Place, cores [][]*big.Int, shape []int) (*elemwise.Array, error) {
	return elemwise.FromSlice(on, f.elements(cores, shape[0]), shape...)
}

func (f goType[T]) difference(a *elemwise.Array, cores [][]*big.Int) string {
	got, err := elemwise.ToSlice[T](a)
	if err != nil {
		return err.Error()
	}
	want, each := f.elements(cores, a.Shape()[0]), len(cores[0])
	if len(got) != len(want) {
		return fmt.Sprint("has the shape ", a.Shape())
	}
	for start := 0; start < len(want); start += each {
		// cmp alone would take most of the test's time.
		if got, want := got[start:][:each], want[start:][:each]; !slices.Equal(got, want) {
			return fmt.Sprintf("in core %d (-want +got):\n%s", start/each, cmp.Diff(want, got))
		}
	}
	return ""
}
