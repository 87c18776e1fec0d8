package codegen_test

import (
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

func TestEachClassOfCoreGetsItsStrategy(t *testing.T) {
	type text struct{ signature, body string }
	var (
		matvec = text{"a[m,n], x[n] -> y[m]", "y = a @ x"}
		loops  = text{"a[m,n], x[n] -> y[m]", "for i := range m { y[i] = sum(a[i] * x) }"}
		walk   = text{"x[t] -> y[t]", "s = 0; for i := range t { s = s/2 + x[i]; y[i] = s }"}
	)
	f32 := func(shape ...int) codegen.Operand { return array(dtype.Float32, shape...) }
	products := func(count, m, n int) []codegen.Operand {
		return []codegen.Operand{f32(count, m, n), f32(count, n), f32(count, m)}
	}
	series := func(x codegen.Operand) []codegen.Operand { return []codegen.Operand{x, x} }
	columns := strided(dtype.Float32, 0, []int{1 << 18, 500}, []int{1, 1 << 18})
	misaligned := strided(dtype.Float32, 1, []int{1 << 20, 20}, []int{20, 1})
	for _, c := range []struct {
		name string
		text
		operands []codegen.Operand
		want     string
	}{
		{"tiny cores", matvec, products(1<<20, 3, 4), "thread-cores(3,4) staged,staged,staged"},
		{"middling cores", loops, products(1<<15, 50, 64), "warp-cores unit,unit,unit"},
		{"few large cores", loops, products(3, 4000, 4000), "split-cores unit,unit,unit"},
		{"long series", walk, series(f32(1<<17, 1000)), "thread-cores windowed,windowed"},
		{"short series", walk, series(misaligned), "thread-cores(20) copied,copied"},
		{"series down columns", walk, series(columns), "thread-cores strided,strided"},
	} {
		t.Run(c.name, func(t *testing.T) {
			call := must(plantest.New(must(codegen.Parse(c.signature, c.body)), codegen.Options{}, c.operands...))
			if got := call.Variant.String(); got != c.want {
				t.Errorf("got the variant %q, want %q", got, c.want)
			}
			if allocs := testing.AllocsPerRun(10, func() { _ = call.Again(c.operands...) }); allocs > 0 {
				t.Errorf("planning again allocates %v times", allocs)
			}
		})
	}
}

func TestIndicesThatAreProvedNeedNoCheck(t *testing.T) {
	for body, canFault := range map[string]bool{
		"for i := range n { y[i] = a[i, n-1-i] }":                                false,
		"for i := 1; i < n; i++ { y[i] = y[i-1] + a[0,i] }":                      false,
		"for i := n - 2; i >= 0; i-- { y[i] = y[i+1] + a[-1,i] }":                false,
		"for i := range n { for j := range i { y[j] += a[i-j,j] } }":             false,
		"for i := range n { y[i] = i + 1 < n ? a[i,i+1] : 0 }":                   false,
		"for i := range n { if i == n - 1 { break }; y[i] = a[i+1,i] }":          false,
		"for i := range n // 2 { y[i] = a[2*i,2*i+1] + a[0,max(i-5,0)] }":        false,
		"for i := range n - 4 { y[i] = a[0,i:i+5] @ [1.0, 4.0, 6.0, 4.0, 1.0] }": false,
		"y[1:] = a[0,1:] - a[0,:-1]":                                             false,
		"for i := range n { if a[0,i] > 0 { y[i] = a[i+1,i] } }":                 true,
		"y = a[int64(a[0,0])]":                                                   true,
		"for i := range n { if a[0,i] > 0 { break }; y[i] = a[i,i+1] }":          true,
	} {
		p := must(must(codegen.Parse("a[n,n] -> y[n]", body)).Check([]codegen.Operand{{DType: dtype.Float32}, {}}, codegen.CheckOptions{}))
		if p.CanFault() != canFault {
			t.Errorf("%s: CanFault is %t, want %t", body, p.CanFault(), canFault)
		}
	}
}

func TestAnOutputIsNotZeroedWhereTheBodyStoresFirst(t *testing.T) {
	x := array(dtype.Float32, 1<<16, 1000)
	for _, body := range []string{
		"y = x[::-1]",
		"for i := range n { if x[i] > 1 { y[i] = x[i] } else { y[i] = 1 } }",
		"y[0] = x[0]; for i := 1; i < n; i++ { y[i] = y[i-1] + x[i] }",
		"y[-1] = x[-1]; for i := n - 2; i >= 0; i-- { y[i] = y[i+1] + x[i] }",
	} {
		p := must(must(codegen.Parse("x[n] -> y[n]", body)).Check([]codegen.Operand{x, x}, codegen.CheckOptions{}))
		if source := must(p.Source(codegen.Generic{})); strings.Contains(source, ") = 0.0f;") {
			t.Errorf("%s stores zeros:\n%s", body, source)
		}
	}
}

func TestNoArgumentHidesWhatAStrategyAddsToTheBody(t *testing.T) {
	for _, name := range []string{"group", "subgroup", "iter", "rows", "chunk", "status"} {
		k := must(codegen.Parse(name+"[n] -> y[n]", "y = "+name+"[::-1]"))
		p := must(k.Check([]codegen.Operand{{DType: dtype.Float32}, {}}, codegen.CheckOptions{}))
		if source := must(p.Source(codegen.Generic{})); !strings.Contains(source, "> "+name+"_,") {
			t.Errorf("an argument named %s is not renamed:\n%s", name, source)
		}
	}
}
