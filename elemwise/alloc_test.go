//go:build !race

// The race detector makes sync.Pool drop what it is given.

package elemwise_test

import (
	"cmp"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
)

func TestRunAllocatesNothing(t *testing.T) {
	k := elemwise.MustKernel("", "out = a*b")
	x, row, out := counting[float32](8, 8), counting[float32](8), counting[float32](8, 8)
	even, odd := out.Slice("::2"), out.Slice("1::2")
	dot, sums := elemwise.MustKernel("a[n], b[n] -> out", "out = a @ b"), out.Slice("0")
	corner, first := x.Slice(":, :4"), row.Slice(":4")
	for name, run := range map[string]func() error{
		"new layouts": func() error { return cmp.Or(k.Run(x, x, out), k.Run(x, row, out)) },
		"contiguous":  func() error { return k.Run(x, x, out) },
		"broadcast":   func() error { return k.Run(x, row, out) },
		"in place":    func() error { return k.Run(out, x, out) },
		"short rows":  func() error { return cmp.Or(dot.Run(corner, first, sums), dot.Run(corner, corner, sums)) },
		"interleaved": func() error { return k.Run(even, row, odd) },
	} {
		if allocs := testing.AllocsPerRun(100, func() { noError(t, run()) }); allocs != 0 {
			t.Errorf("%s: %v allocations", name, allocs)
		}
	}
}

func TestARepeatedCallAllocatesOnlyItsResult(t *testing.T) {
	x := counting[float32](8, 8)
	for name, c := range map[string]struct {
		kernel *elemwise.Kernel
		args   []any
	}{
		"in order":  {elemwise.MustKernel("", "out = a*b"), []any{x, x}},
		"by name":   {elemwise.MustKernel("", "out = a*b"), []any{x, elemwise.Named("a", x)}},
		"reduction": {elemwise.MustKernel("a[n] -> out", "out = sum(a)"), []any{x, elemwise.Axis(0)}},
	} {
		if allocs := testing.AllocsPerRun(100, func() { noError(t, must(c.kernel.Call(c.args...)).Close()) }); allocs != 1 {
			t.Errorf("%s: %v allocations, want 1", name, allocs)
		}
	}
}

// The two inputs take turns, so each call moves the plan.
// The stream is held, since the CPU device allocates as it runs.
func TestARepeatedStagedRunAllocatesNothing(t *testing.T) {
	c, d := staged(t, "chain"), open(t)
	stream := newStream(t, d)
	first, second := c.Calls[0].input(stream), c.Calls[1].input(stream)
	out := must(c.kernel.Call(first))
	release := newGate(t, d).hold(t, stream)
	run := func() { noError(t, cmp.Or(c.kernel.Run(first, out), c.kernel.Run(second, out))) }
	if allocs := testing.AllocsPerRun(30, run); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
	release()
	wantElements(t, out, c.Calls[1].Want...)
}
