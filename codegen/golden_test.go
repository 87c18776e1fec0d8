package codegen_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/nvrtc"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func compareGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got); if that is intended, run the test with -update:\n%s", path, diff)
	}
}

func array(t dtype.Type, shape ...int) codegen.Operand {
	return codegen.Operand{DType: t, Layout: codegen.Layout(layout.C(shape))}
}

func strided(t dtype.Type, offset int, shape, strides []int) codegen.Operand {
	return codegen.Operand{DType: t, Layout: codegen.Layout{Shape: shape, Strides: strides, Offset: offset}}
}

func weak(t dtype.Type) codegen.Operand { return codegen.Operand{DType: t, Scalar: true, Weak: true} }

const statements = `
n = 0
x, y = 0.0, 0.0
for x*x + y*y < 4 {
	if n == limit { break }
	x, y = x*x - y*y + re, 2*x*y + im
	n++
}
assert 0 <= n <= 255
steps = uint8(n)
inside = n == limit && !isnan(x)`

// everyFunction calls each function that has one result, on each of the types.
func everyFunction(types ...dtype.Type) (body string) {
	for _, f := range codegen.Functions() {
		for _, t := range types {
			if f.Outputs == 1 && slices.Contains(f.Types, t) {
				args := strings.Repeat(fmt.Sprintf(", %s(a)", t), f.Inputs)[2:]
				body += fmt.Sprintf("out += %s(%s)\n", f.Name, args)
			}
		}
	}
	return body
}

// Between them, the golden kernels have every kind of access and every helper.
var goldens = map[string]struct {
	signature, body string
	operands        []codegen.Operand // the last is an output
	generic         bool
}{
	"mul": {body: "out = a*b", operands: []codegen.Operand{array(dtype.Float32, 1000), array(dtype.Float32, 1000), array(dtype.Float32, 1000)}},
	"generic": {signature: "T a, T x, T y -> T out", body: "out = a*x + y", generic: true,
		operands: []codegen.Operand{weak(dtype.Float64), array(dtype.Float16, 4, 1), array(dtype.Float16, 3), array(dtype.Float16, 4, 3)}},
	"broadcast": {body: "out = x*scale + bias",
		operands: []codegen.Operand{array(dtype.BFloat16, 9, 64), array(dtype.BFloat16, 9, 1), array(dtype.BFloat16, 64), array(dtype.BFloat16, 9, 64)}},
	"odd_rows": {body: "x = x*scale + bias",
		operands: []codegen.Operand{array(dtype.Float16, 9, 55), array(dtype.Float16, 9, 1), array(dtype.Float16, 55)}},
	"short_rows": {body: "out = (x - mean) / 255",
		operands: []codegen.Operand{array(dtype.Uint8, 50, 3), array(dtype.Float32, 3), array(dtype.Float32, 50, 3)}},
	"shifted": {body: "out = hi - lo",
		operands: []codegen.Operand{strided(dtype.Int32, 1, []int{99}, []int{1}), strided(dtype.Int32, 0, []int{99}, []int{2}), array(dtype.Int32, 99)}},
	"wide": {body: "out = c ? z : complex128(w)", operands: []codegen.Operand{
		strided(dtype.Bool, 0, []int{3, 5}, []int{1 << 31, 1}), weak(dtype.Complex128), array(dtype.Complex64, 5), array(dtype.Complex128, 3, 5)}},
	"statements": {signature: "float32 re, float32 im, limit -> steps, inside", body: statements,
		operands: []codegen.Operand{array(dtype.Float32, 8), array(dtype.Float32, 8), weak(dtype.Int64), array(dtype.Uint8, 8), array(dtype.Bool, 8)}},
	"names": {signature: "int, body, α, n, M_PI, __x, expf -> status", body: "linux = int + body*α; i = exp(linux) - n; status = i*M_PI/__x + expf",
		operands: []codegen.Operand{weak(dtype.Float64), weak(dtype.Float64), weak(dtype.Float64), weak(dtype.Float64),
			weak(dtype.Float64), weak(dtype.Float64), array(dtype.Float32, 8), array(dtype.Float32, 8)}},
	"functions": {signature: "a -> out", body: "out = int64(a) < uint64(a) || complex64(a) ? nan : float16(a)\n" + everyFunction(dtype.Int16, dtype.Float32),
		operands: []codegen.Operand{array(dtype.Float64, 8), array(dtype.Float64, 8)}},
}

func TestGoldenSources(t *testing.T) {
	for name, c := range goldens {
		t.Run(name, func(t *testing.T) {
			k, err := codegen.Parse(c.signature, c.body)
			if err != nil {
				t.Fatal(err)
			}
			p, err := k.Check(c.operands)
			if err != nil {
				t.Fatal(err)
			}
			var launch codegen.Launch
			if err := p.Plan(codegen.Call{Shape: c.operands[k.Outputs()[0]].Layout.Shape, Operands: c.operands, Generic: c.generic}, &launch); err != nil {
				t.Fatal(err)
			}
			source, err := p.Source(launch.Variant)
			if err != nil {
				t.Fatal(err)
			}
			compareGolden(t, filepath.Join("testdata", "golden", name+".cu"), source)
			if lines := strings.Count(source, "\n"); name == "mul" && lines >= 80 {
				t.Errorf("a*b takes %d lines, want under 80", lines)
			}
		})
	}
}

func TestGoldenSourcesCompile(t *testing.T) {
	library, err := nvrtc.Open(nvrtc.Config{})
	if _, missing := errors.AsType[*nvrtc.NotFoundError](err); missing && os.Getenv("GPUELEM_NVRTC") == "" {
		t.Skip("needs NVRTC, which was not found")
	}
	if err != nil {
		t.Fatal(err)
	}
	for name := range goldens {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(filepath.Join("testdata", "golden", name+".cu"))
			if err != nil {
				t.Fatal(err)
			}
			for _, arch := range []string{"sm_75", "sm_90", "sm_120"} {
				if _, err := library.Compile(string(source), arch); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
