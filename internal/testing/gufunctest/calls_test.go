package gufunctest_test

import (
	"bytes"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// kernel is what testdata/kernels.py describes.
type kernel struct {
	Name, Signature, Body string
	Calls                 []call
}

type call struct {
	Name     string
	Arrays   []stored
	Operands []operand
	Axes     []int
	Dims     map[string]int

	Want    []answer
	Written map[int]answer // the whole of each array that an output is a view of
}

func TestIndexingAgreesWithNumPy(t *testing.T)  { runKernels(t, "indexing") }
func TestMatricesAgreeWithNumPy(t *testing.T)   { runKernels(t, "matrices") }
func TestReductionsAgreeWithNumPy(t *testing.T) { runKernels(t, "reductions") }
func TestSequencesAgreeWithNumPy(t *testing.T)  { runKernels(t, "sequences") }
func TestNamesAgreeWithNumPy(t *testing.T)      { runKernels(t, "names") }
func TestOutputsMayOverlapInputs(t *testing.T)  { runKernels(t, "overlap") }

func runKernels(t *testing.T, group string) {
	t.Helper()
	t.Parallel()
	kernels := fixture.Load[map[string][]kernel](t)[group]
	if len(kernels) == 0 {
		t.Fatal("NumPy's answers have no such kernels")
	}
	for _, k := range fixture.Sample(3, kernels) {
		t.Run(k.Name, k.run)
	}
}

func (k kernel) run(t *testing.T) {
	t.Parallel()
	parsed := newKernel(t, k.Signature, k.Body)
	for _, c := range fixture.Sample(2, k.Calls) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t, parsed)
			// The calls of a kernel share its generic variant, so there one compile tests the most.
			if !isThinned() || len(k.Calls) > 1 {
				t.Run("generic", func(t *testing.T) { c.check(t, parsed, elemwise.Generic()) })
			}
		})
	}
}

func (c call) check(t *testing.T, k *elemwise.Kernel, options ...any) {
	t.Helper()
	arrays, before := make([]*elemwise.Array, len(c.Arrays)), make([][]byte, len(c.Arrays))
	for i, s := range c.Arrays {
		a := s.upload()
		defer a.Close()
		arrays[i], before[i] = a, must(a.Bytes())
	}
	got, err := k.CallAll(append(c.args(arrays), options...)...)
	noError(t, err)
	if len(got) != len(c.Want) {
		t.Fatalf("%d outputs, want %d", len(got), len(c.Want))
	}
	for i, out := range got {
		defer out.Close()
		if diff := c.Want[i].diff(out); diff != "" {
			t.Fatalf("%s (-NumPy +got):\n%s", k.Outputs()[i], diff)
		}
	}
	for i, a := range arrays {
		if want, ok := c.Written[i]; ok {
			if diff := want.diff(a); diff != "" {
				t.Errorf("array %d, which holds an output (-NumPy +got):\n%s", i, diff)
			}
		} else if !bytes.Equal(before[i], must(a.Bytes())) {
			t.Errorf("array %d is only an input, but it changed", i)
		}
	}
}

func (c call) args(arrays []*elemwise.Array) (args []any) {
	for _, o := range c.Operands {
		args = append(args, o.value(arrays))
	}
	if c.Axes != nil {
		args = append(args, elemwise.Axis(c.Axes...))
	}
	for name, size := range c.Dims {
		args = append(args, elemwise.Dim(name, size))
	}
	return args
}
