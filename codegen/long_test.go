package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// renderFormulas checks a model of n equations for its operands, and renders its tuned source.
func renderFormulas(b *testing.B, k *codegen.Kernel, n int) string {
	b.Helper()
	rows := func(n int) codegen.Operand { return array(dtype.Float64, 1<<16, n) }
	source, err := must(plantest.New(k, codegen.Options{}, rows(7), rows(3), rows(n))).Source()
	if err != nil {
		b.Fatal(err)
	}
	return source
}

func Benchmark2000Formulas(b *testing.B) {
	const n = 2000
	var body strings.Builder
	for i := range n {
		fmt.Fprintf(&body, "y[%d] = exp(-p[%d]*x[%d]) + sin(pi*x[%d]) + %[1]d\n", i, i%3, i%7, i/7%7)
	}
	parse := func(b *testing.B) *codegen.Kernel {
		b.Helper()
		k, err := codegen.Parse("(n0),(n1)->(n); x, p -> y", body.String())
		if err != nil {
			b.Fatal(err)
		}
		return k
	}
	k := parse(b)
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			parse(b)
		}
	})
	b.Run("render", func(b *testing.B) {
		for b.Loop() {
			renderFormulas(b, k, n)
		}
	})
	b.Run("compile", func(b *testing.B) {
		library, source := openNVRTC(b), renderFormulas(b, k, n)
		for b.Loop() {
			if _, err := library.Compile(source, "sm_90", nvrtc.Exact); err != nil {
				b.Fatal(err)
			}
		}
	})
}
