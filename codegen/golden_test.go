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

// Between them, the golden kernels have every kind of access.
var goldens = map[string]struct {
	signature, body string
	operands        []codegen.Operand // with the outputs' and any mask's
	options         codegen.Options
	generic         bool
	method          codegen.Method
	core            []int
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
	"complex": {body: "out = z.conj() * 2j", options: codegen.Options{FastMath: true},
		operands: []codegen.Operand{array(dtype.Complex64, 8), array(dtype.Complex64, 8)}},
	"masked": {body: "out = a / b", options: codegen.Options{DType: dtype.Float32, Masked: true},
		operands: []codegen.Operand{array(dtype.Int8, 8), array(dtype.Float64, 8), array(dtype.Float16, 8), array(dtype.Bool, 8)}},
	"coordinates": {body: "out = x*index(0) + index(-1)", options: codegen.Options{Masked: true},
		operands: []codegen.Operand{array(dtype.Float32, 9, 55), array(dtype.Float32, 9, 55), array(dtype.Bool, 9, 55)}},
	"at": {body: "out = a + b", options: codegen.Options{At: true},
		operands: []codegen.Operand{array(dtype.Float32, 8), array(dtype.Float32, 8), array(dtype.Float32, 8)}},
	"layer_norm": {signature: "x[n], g[n] -> y[n], peak", body: "d = x - mean(x); y = d / std(x) * g; peak = argmax(abs(d))", core: []int{1001},
		operands: []codegen.Operand{rows(dtype.Float16, 1001), rows(dtype.Float16, 1001), rows(dtype.Float16, 1001), array(dtype.Int64)}},
	"drawdown": {signature: "x[n], k -> out", body: "out = max(cummax(x**k) - x)", core: []int{1 << 24},
		operands: []codegen.Operand{rows(dtype.Int32, 1<<24), weak(dtype.Int64), array(dtype.Int32)}},
	"transposed": {body: "out = a + b", operands: []codegen.Operand{
		strided(dtype.Float16, 0, []int{1001, 999}, []int{1, 1001}), strided(dtype.Float16, 1, []int{1001, 999}, []int{999, 1}), array(dtype.Float16, 1001, 999)}},
	"column_scan": {signature: "x[n] -> y[n]", body: "y = cumsum(x)", core: []int{100_000},
		operands: []codegen.Operand{columns(dtype.Uint8, 100_000, 101), columns(dtype.Uint64, 100_000, 101)}},
	"held_softmax": {signature: "x[n] -> y[n]", body: "e = exp(x - max(x)); y = e / sum(e)", core: []int{128_001},
		operands: []codegen.Operand{cores(dtype.Float32, 64, 128_001), cores(dtype.Float32, 64, 128_001)}},
	"reduce_at": {body: "out = a*31 + b", method: codegen.ReduceAt, core: []int{8},
		operands: []codegen.Operand{rows(dtype.Uint32, 8), array(dtype.Int16, 3), array(dtype.Uint32, 3)}},
	"small_matmul": {signature: "a[m,n], b[n,p] -> c[m,p]", body: "c = a @ b", core: []int{2, 4, 5},
		operands: []codegen.Operand{cores(dtype.Float32, 1<<20, 2, 4), cores(dtype.Float32, 1<<20, 4, 5), cores(dtype.Float32, 1<<20, 2, 5)}},
	"recurrence": {signature: "x[t], k -> y[t]", body: "y[0] = x[0]; for i := 1; i < t; i++ { y[i] = k*y[i-1] + x[i] }", core: []int{1000},
		operands: []codegen.Operand{cores(dtype.Float16, 1<<20, 1000), weak(dtype.Float64), cores(dtype.Float16, 1<<20, 1000)}},
	"split_cores": {signature: "a[m,n], x[n] -> y[m]", body: "y = a @ x / max(abs(x))", core: []int{5000, 5000},
		operands: []codegen.Operand{cores(dtype.Float64, 2, 5000, 5000), cores(dtype.Float64, 2, 5000), cores(dtype.Float64, 2, 5000)}},
	"look_up": {signature: "table[v,3], i -> out[3]", body: "out = table[i]", core: []int{50}, generic: true,
		operands: []codegen.Operand{cores(dtype.Uint8, 1, 50, 3), array(dtype.Int32, 8), cores(dtype.Uint8, 8, 3)}},
}

// cores returns an operand in C order, whose first axis is over the cores.
func cores(t dtype.Type, count int, core ...int) codegen.Operand {
	o := strided(t, 0, []int{count}, []int{layout.Size(core)})
	o.Along = array(t, core...).Layout
	return o
}

// columns returns an operand in C order, whose last axis is over the cores.
func columns(t dtype.Type, n, count int) codegen.Operand {
	o := array(t, count)
	o.Along = codegen.Layout{Shape: []int{n}, Strides: []int{count}}
	return o
}

// rows returns an operand that is one core.
func rows(t dtype.Type, n int) codegen.Operand {
	return codegen.Operand{DType: t, Along: array(t, n).Layout}
}

func TestGoldenSources(t *testing.T) {
	for name, c := range goldens {
		t.Run(name, func(t *testing.T) {
			k, err := codegen.Parse(c.signature, c.body)
			if err != nil {
				t.Fatal(err)
			}
			if c.method != 0 {
				k = must(k.Fold(c.method, true))
			}
			p, err := k.Check(c.operands[:len(k.Args())], c.options)
			if err != nil {
				t.Fatal(err)
			}
			var launch codegen.Launch
			if err := p.Plan(codegen.Call{Shape: c.operands[k.Outputs()[0]].Layout.Shape, Core: c.core, Operands: c.operands, Generic: c.generic}, &launch); err != nil {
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

func openNVRTC(tb testing.TB) *nvrtc.Library {
	tb.Helper()
	library, err := nvrtc.Open(nvrtc.Config{})
	if _, missing := errors.AsType[*nvrtc.NotFoundError](err); missing && os.Getenv("GPUELEM_NVRTC") == "" {
		tb.Skip("needs NVRTC, which was not found")
	}
	noError(tb, err)
	return library
}

func TestGoldenSourcesCompile(t *testing.T) {
	library := openNVRTC(t)
	for name := range goldens {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := must(os.ReadFile(filepath.Join("testdata", "golden", name+".cu")))
			for _, arch := range []string{"sm_75", "sm_90", "sm_120"} {
				_, err := library.Compile(string(source), arch, nvrtc.Exact)
				noError(t, err)
			}
		})
	}
}

func TestEveryFunctionCompiles(t *testing.T) {
	library := openNVRTC(t)
	for _, as := range []dtype.Type{dtype.Bool, dtype.Int16, dtype.Uint64, dtype.Float16, dtype.BFloat16, dtype.Float64, dtype.Complex64, dtype.Complex128} {
		t.Run(as.String(), func(t *testing.T) {
			t.Parallel()
			body := []string{"x, b, c, condition, seed, counter, n, total = a, a, a, a, a, a, 3, a**k"}
			for _, f := range codegen.Functions() {
				if slices.Contains(f.Types, as) {
					inputs := strings.NewReplacer("*, ", "", "largest", "1", "None", "a").Replace(strings.Join(f.Inputs, ", "))
					body = append(body, fmt.Sprintf("%s = %s(%s); total += %s", strings.Join(f.Outputs, ", "), f.Name, inputs, f.Outputs[0]))
				}
			}
			k := must(codegen.Parse("a, k -> total", strings.Join(body, "\n")))
			for options, arch := range map[nvrtc.Options]string{nvrtc.Exact: "compute_75", nvrtc.FastMath: "compute_90"} {
				p := must(k.Check([]codegen.Operand{array(as), weak(dtype.Float64), {}}, codegen.Options{FastMath: options == nvrtc.FastMath}))
				_, err := library.Compile(must(p.Source(codegen.Variant{})), arch, options)
				noError(t, err)
			}
		})
	}
}

func TestRankingCompiles(t *testing.T) {
	library := openNVRTC(t)
	for as, arch := range map[dtype.Type]string{dtype.Bool: "sm_75", dtype.BFloat16: "sm_120", dtype.Int32: "sm_90", dtype.Float64: "sm_75"} {
		t.Run(as.String(), func(t *testing.T) {
			t.Parallel()
			p := must(must(codegen.ParseFunction("bottomk")).Check([]codegen.Operand{array(as), {}, {}}, codegen.Options{}))
			_, err := library.Compile(must(p.Source(codegen.Variant{})), arch, nvrtc.Exact)
			noError(t, err)
		})
	}
}

func TestEveryReductionCompiles(t *testing.T) {
	library := openNVRTC(t)
	for _, as := range []dtype.Type{dtype.Bool, dtype.Int16, dtype.BFloat16, dtype.Complex64} {
		t.Run(as.String(), func(t *testing.T) {
			t.Parallel()
			body := []string{"y = x"}
			for _, f := range codegen.Reductions() {
				body = append(body, strings.Replace("y += "+f.Name+"(x)", "dot(x)", "dot(x, x)", 1))
			}
			p := must(must(codegen.Parse("x[n] -> y[n]", strings.Join(body, "\n"))).Check([]codegen.Operand{array(as), {}}, codegen.Options{}))
			_, err := library.Compile(must(p.Source(codegen.Variant{})), "compute_75", nvrtc.Exact)
			noError(t, err)
		})
	}
}
