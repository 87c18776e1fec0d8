package codegen_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/nvrtc"
)

func TestMistakesInCUDAThatNeedNoCompiler(t *testing.T) {
	var all strings.Builder
	for _, m := range [][4]string{ // a signature, a body, a preamble and the operands' types
		{"", "out = a;"},
		{"float a, float out", "out = a;"},
		{"float a -> out", "out = a;"},
		{"T a[n] -> T out", "out = a;"},
		{"(),()->(n); T a, T b -> T out", "out = a;"},
		{"T a, T new -> T out", "out = a;"},
		{"T α -> T out", "out = α;"},
		{"T a -> T out", " // out = a;"},
		{"T a -> T out", "T y = a; /* out = y; */"},
		{"T a -> T out", "T v = f(a);", "__device__ T f(T out) { return out; }"},
		{"T x -> T y", "T t = x;\ny += t;"},
		{"T x -> T y", "if (x > 0) y = x;", "", "float32 float32"},
		{"T x -> T y", "y = x + blockIdx.x * blockDim.x + threadIdx.x;"},
		{"T x -> T y", "y = total(x);", "#define ALL(x) __shfl_xor_sync(~0u, x, 1)\n__device__ T total(T x) { return x + ALL(x); }"},
		{"T a -> T out", "out = a;", "// one\n\x00"},
		{"T a -> T out", "out = " + strings.Repeat("(", 201) + "a" + strings.Repeat(")", 201)},
		{"T a -> T out", "out = " + strings.Repeat("a ? 1 : ", 2001) + "0;"},
		{"T a -> T out", "if (a) out = 0;" + strings.Repeat(" else if (a) out = 1;", 2001)},
		{"T a -> U out", "out = a;", "", "float32"},
		{"T a -> T out", "out = a;", "", "float32 int32"},
		{"T p, T g -> p", "p -= g;", "", "int32 float32"},
		{"float32 a -> float32 out", "out = a;", "", "float64"},
	} {
		k, err := codegen.ParseCUDA(m[0], m[1], m[2])
		if err == nil {
			_, err = k.Check(operandsOf(t, k, strings.Fields(m[3])), codegen.CheckOptions{})
		}
		fmt.Fprintf(&all, "== %q %.40q %q [%s]\n%v\n\n", m[0], m[1], m[2], m[3], err)
	}
	fixture.Golden(t, "testdata/cuda_errors.txt", all.String())
}

func cudaSource(body, preamble string) string {
	k := must(codegen.ParseCUDA("T a -> T out", body, preamble))
	return must(must(k.Check([]codegen.Operand{array(dtype.Float32), {}}, codegen.CheckOptions{})).Source(codegen.Generic{}))
}

// compilerMistakes have the start of each one's error. A column is given where the compilers agree on it.
var compilerMistakes = map[string]struct{ body, preamble, want string }{
	"in the body":          {"T x = a;\n\tout = x * bb;", "// one\n// two\n// three", "body:2:12: "},
	"after a wide letter":  {"/* é */ out = bb;", "", "body:1:15: "},
	"with CRLF":            {"\r\n\r\nout = bb;\r\n", "", "body:3:7: "},
	"after a warning":      {"out = 1 / 0;\nout = bb;", "#warning mind", "body:2:7: "},
	"assigning an input":   {"out = 0;\na = 2;", "", "body:2:"},
	"no such overload":     {"\nout = sin(a, a);", "", "body:2:"},
	"in the preamble":      {"out = f(a);", "__device__ T f(T x) {\n  return x + bb;\n}", "preamble:2:14: "},
	"in a template":        {"out = f(a);", "\n\ntemplate <class U> __device__ U f(U x) { return x.y; }", "preamble:3:"},
	"a header":             {"out = a;", "\n#include <absent.h>", "preamble:2:"},
	"#error":               {"out = a;", "\n#error stop", "preamble:2:"},
	"an open body":         {"out = a;\nif (a) {", "", "body:2:9: "},
	"an open preamble":     {"out = f(a);", "__device__ T f(T x) {\n  return x;", "preamble:2:12: "},
	"an open comment":      {"out = a;", "\n/* f", "preamble:2:1: "},
	"an undefined routine": {"out = twice(a);", "\n__device__ T twice(T x);", `preamble:2:14: "twice" is declared, but never defined`},
}

func TestCompileErrorsPointAtTheUsersLines(t *testing.T) {
	for name, compile := range map[string]func(t *testing.T, source string) error{
		"NVRTC": func(t *testing.T, source string) error {
			t.Helper()
			_, err := openNVRTC(t).Compile(source, "sm_90", nvrtc.Exact)
			return err
		},
		"C++": func(_ *testing.T, source string) error {
			_, err := cpu.NewCompiler().Compile(source, false)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for mistake, m := range compilerMistakes {
				source := cudaSource(m.body, m.preamble)
				raw := compile(t, source)
				located, ok := errors.AsType[*codegen.Error](codegen.Locate(raw, source))
				if !ok || !strings.HasPrefix(located.Error(), m.want) || !errors.Is(located, raw) {
					t.Errorf("%s: got %v, want an error that starts %q and wraps %v", mistake, located, m.want, raw)
				}
			}
		})
	}
}

func TestLocateLeavesOtherErrorsAlone(t *testing.T) {
	generated := must(must(check(t, "", "out = a", "int8")).Source(codegen.Generic{}))
	for source, err := range map[string]error{
		cudaSource("out = a;", ""):  errors.New("kernel.cu:3:1: error: out of memory"),
		cudaSource("out = -a;", ""): nil,
		generated:                   errors.New("<body>:1:1: error: expected a name"),
	} {
		if diff := cmp.Diff(fmt.Sprint(err), fmt.Sprint(codegen.Locate(err, source))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
