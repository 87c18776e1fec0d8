package operand

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// FuzzOperand holds that any two texts give either an error that names an operand, or views
// that stay inside their arrays and that survive being written out and read again.
func FuzzOperand(f *testing.F) {
	dir := f.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../elemwise/npy/testdata")); err != nil {
		f.Fatal(err)
	}
	for i, seed := range [][2]string{
		{"[[1,2.5],[true,-1j]].T", "a[::-1, None, ...]"},
		{"int8[2,3][::-1].reshape(6)", "-0x1p3"},
		{"b[None].transpose((1,0,2))", "[[]]"},
		{"float16[8,3,32,32].transpose(0,2,3,1)[1:-1:2, -3]", "a.reshape(-1, 3)"},
		{"uint8[9].as_strided((2, 3), (-1, 2), 4).T", "a.as_strided((), (), -1)"},
		{"fortran.npy.T[1:, ...]", "./many_axes.npy[0]"},
		{"archive.npz", "empty.npy.reshape(0, 288230376151711744)"},
		{"bool[288230376151711744][9223372036854775807::-9223372036854775808]", "complex128[]"},
		{"bfloat16(1e38)", "(1_0-nanj)"},
		{"uint64(18446744073709551615)", "[-128, 0b11, 1e2, False, inf]"},
		{"b", "a"},
		{"int16[3,4].below(9).descending(-1).T", "bool[2].ascending(0)"},
	} {
		f.Add(seed[0], seed[1], uint8(0))
		f.Add(seed[1], seed[0], uint8(i+1))
	}

	f.Fuzz(func(t *testing.T, a, b string, declared uint8) {
		operands := texts{"a": a, "b": b}
		if leavesFolder(operands) {
			return
		}
		fixture.Frugal(t, 4<<20+(len(a)+len(b))<<12)
		args := []codegen.Arg{{Name: "a", In: true}, {Name: "b", In: true}}
		if types := dtype.All(); declared > 0 {
			args[0].Type = types[int(declared)%len(types)]
		}
		described, roots, err := describeAll(args, operands, dir)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "operand a") && !strings.HasPrefix(err.Error(), "operand b") {
				t.Errorf("the error names no operand: %v", err)
			}
			return
		}
		for _, o := range described {
			wantInside(t, o, roots[o.Root])
			wantTextKeeps(t, o)
		}

		operands, err = WithoutFiles(operands, dir)
		fixture.NoError(t, err)
		again, _, err := describeAll(args, operands, "no such folder")
		fixture.NoError(t, err)
		for name, o := range described {
			if diff := cmp.Diff(essence(o), essence(again[name]), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s without files (-want +got):\n%s", name, diff)
			}
		}
	})
}

func leavesFolder(operands texts) bool {
	for _, text := range operands {
		source, _, _ := parseSource(strings.TrimSpace(text), nil)
		if path, ok := source.(File); ok && !filepath.IsLocal(string(path)) {
			return true
		}
	}
	return false
}

// describeAll also returns the size of each array that it opened.
func describeAll(args []codegen.Arg, operands texts, dir string) (map[string]Operand, map[string]int, error) {
	list, err := Parse(args, operands, dir)
	if err != nil {
		return nil, nil, err
	}
	sizes := map[string]int{}
	described, err := list.Resolve(func(root string, source Source) (dtype.Type, layout.Layout, error) {
		t, l, err := source.describe()
		sizes[root] = layout.Size(l.Shape)
		if data, ok := source.(Data); ok {
			sizes[root] = len(data.Bytes) / t.Size()
		}
		return t, l, err
	})
	return described, sizes, err
}

func wantInside(t *testing.T, o Operand, size int) {
	t.Helper()
	l := o.Layout
	if err := layout.CheckShape(l.Shape); err != nil || len(l.Strides) != len(l.Shape) || o.DType.Size() == 0 {
		t.Fatalf("%+v is malformed (%v)", o, err)
	}
	if low, high := l.Bounds(); !o.IsScalar() && layout.Size(l.Shape) > 0 && (low < 0 || high >= size) {
		t.Errorf("%+v reaches outside its %d elements", l, size)
	}
}

func wantTextKeeps(t *testing.T, o Operand) {
	t.Helper()
	text := Text(codegen.Operand{DType: o.DType, Layout: o.Layout, Scalar: o.IsScalar(), Weak: o.Scalar.Weak})
	again, err := describeA(0, texts{"a": text})
	if diff := cmp.Diff(essence(o), essence(again), cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%s gives error %v and (-want +got):\n%s", text, err, diff)
	}
}

// essence leaves out a scalar's value, and the strides and offset that reach no element.
func essence(o Operand) Operand {
	o.Root, o.Scalar.Bits, o.Layout.Strides = "", [2]uint64{}, slices.Clone(o.Layout.Strides)
	if layout.Size(o.Layout.Shape) == 0 {
		o.Layout = layout.C(o.Layout.Shape)
	}
	for axis, n := range o.Layout.Shape {
		if n == 1 {
			o.Layout.Strides[axis] = 0
		}
	}
	return o
}
