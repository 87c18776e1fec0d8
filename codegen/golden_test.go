package codegen_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
	"github.com/gpuelem/gpuelem/nvrtc"
)

func array(t dtype.Type, shape ...int) codegen.Operand {
	return codegen.Operand{DType: t, Layout: layout.C(shape)}
}

func strided(t dtype.Type, offset int, shape, strides []int) codegen.Operand {
	return codegen.Operand{DType: t, Layout: codegen.Layout{Shape: shape, Strides: strides, Offset: offset}}
}

func weak(t dtype.Type) codegen.Operand { return codegen.Operand{DType: t, Scalar: true, Weak: true} }

func goldens() []kernelfile.Entry {
	return must(kernelfile.Load("testdata/golden/kernels.toml")).Entries
}

func sourceOfEntry(e kernelfile.Entry, isGeneric bool) string {
	job := must(workload.Check(e))
	args := must(job.Placeholders()).Args()
	if isGeneric {
		args = append(args, elemwise.Generic())
	}
	return must(job.Kernel.Source(args...))
}

func goldenSource(e kernelfile.Entry) string {
	return sourceOfEntry(e, strings.HasSuffix(e.Name, "generic"))
}

// withoutHelpers leaves the kernel's own part of a source, so that an edit to a helper changes no golden.
func withoutHelpers(source string) string {
	start, end := len(source), 0
	var names []string
	for _, helper := range emit.Helpers() {
		if at := strings.Index(source, "\n"+helper.Code) + 1; at > 0 {
			start = min(start, at)
			end = max(end, at+len(helper.Code))
			names = append(names, helper.Name)
		}
	}
	if names == nil {
		return source
	}
	slices.Sort(names)
	return source[:start] + "// Helpers left out: " + strings.Join(names, ", ") + "\n" + source[end:]
}

func TestGoldenSources(t *testing.T) {
	for _, e := range goldens() {
		t.Run(e.Name, func(t *testing.T) {
			source := goldenSource(e)
			if e.Name != "mul" { // which shows a whole source
				source = withoutHelpers(source)
			} else if lines := strings.Count(source, "\n"); lines >= 80 {
				t.Errorf("a*b takes %d lines, want under 80", lines)
			}
			fixture.Golden(t, filepath.Join("testdata", "golden", e.Name+".cu"), source)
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
	for _, e := range fixture.Sample(6, goldens()) {
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			source := goldenSource(e)
			for _, arch := range fixture.Sample(1, []string{"sm_75", "sm_90", "sm_120"}) {
				_, err := library.Compile(source, arch, nvrtc.Exact)
				noError(t, err)
			}
		})
	}
}

func TestEveryFunctionCompiles(t *testing.T) {
	library := openNVRTC(t)
	for _, as := range fixture.Sample(1, []dtype.Type{dtype.Bool, dtype.Int16, dtype.Uint64, dtype.Float16, dtype.BFloat16, dtype.Float64, dtype.Complex64, dtype.Complex128}) {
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
				p := must(k.Check([]codegen.Operand{array(as), weak(dtype.Float64), {}}, codegen.CheckOptions{FastMath: options == nvrtc.FastMath}))
				_, err := library.Compile(must(p.Source(codegen.Generic{})), arch, options)
				noError(t, err)
			}
		})
	}
}

// The golden calls have only the first kernel of each strategy.
func TestEveryKernelThatOrdersCompiles(t *testing.T) {
	library := openNVRTC(t)
	for _, c := range fixture.Sample(1, []struct {
		body, arch string
		as         dtype.Type
	}{
		{"out = searchsorted(x, x)", "sm_75", dtype.Bool},
		{"out = argsort(x)", "sm_75", dtype.Float64},
		{"out = partition(x, 1)", "sm_120", dtype.BFloat16},
		{"out = quantile(x, linspace(0, 1, n))", "sm_90", dtype.Float16},
	}) {
		p := must(must(codegen.Parse("x[n] -> out[n]", c.body)).Check([]codegen.Operand{array(c.as), {}}, codegen.CheckOptions{}))
		for _, variant := range p.GenericVariants() {
			t.Run(c.body+", "+variant.String(), func(t *testing.T) {
				t.Parallel()
				_, err := library.Compile(must(p.Source(variant)), c.arch, nvrtc.Exact)
				noError(t, err)
			})
		}
	}
}

func TestEveryReductionCompiles(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out sources that take NVRTC seconds")
	}
	library := openNVRTC(t)
	for _, as := range []dtype.Type{dtype.Bool, dtype.Int16, dtype.BFloat16, dtype.Complex64} {
		t.Run(as.String(), func(t *testing.T) {
			t.Parallel()
			body := []string{"y = x"}
			for _, f := range codegen.Reductions() {
				body = append(body, strings.Replace("y += "+f.Name+"(x)", "dot(x)", "dot(x, x)", 1))
			}
			p := must(must(codegen.Parse("x[n] -> y[n]", strings.Join(body, "\n"))).Check([]codegen.Operand{array(as), {}}, codegen.CheckOptions{}))
			_, err := library.Compile(must(p.Source(codegen.Generic{})), "compute_75", nvrtc.Exact)
			noError(t, err)
		})
	}
}
