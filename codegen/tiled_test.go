package codegen_test

import (
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

// columns returns an array in C order with its axes swapped, so that its cores are columns.
func columns(t dtype.Type, n, count int) codegen.Operand {
	return strided(t, 0, []int{count, n}, []int{1, count})
}

// largeCall is planned with no device, so it may be of any size.
type largeCall struct {
	signature, body string
	variant         string // how its name starts
	operands        func(m, n int) []codegen.Operand
}

var largeCalls = map[string]largeCall{
	"transposed": {"a -> out", "out = -a", "tiled ", func(m, n int) []codegen.Operand {
		return []codegen.Operand{strided(dtype.Int8, 0, []int{m, n}, []int{1, m}), array(dtype.Int8, m, n)}
	}},
	"stencil": {"a, b -> out", "out = a - b", "tiled ", func(m, n int) []codegen.Operand {
		view := func(offset int) codegen.Operand { return strided(dtype.Int8, offset, []int{m, n}, []int{n + 2, 1}) }
		return []codegen.Operand{view(0), view(n + 3), array(dtype.Int8, m, n)}
	}},
	"column sums": {"x[n] -> out", "out = sum(x)", "tiled-parts ", func(m, n int) []codegen.Operand {
		return []codegen.Operand{columns(dtype.Int8, m, n), array(dtype.Int64, n)}
	}},
	"column scan": {"x[n] -> y[n]", "y = cumsum(x)", "tiled-parts ", func(m, n int) []codegen.Operand {
		return []codegen.Operand{columns(dtype.Int8, m, n), columns(dtype.Int64, m, n)}
	}},
	"row sums": {"x[n] -> out", "out = sum(x)", "tiled-cores ", func(m, n int) []codegen.Operand {
		return []codegen.Operand{array(dtype.Int8, m*n/37, 37), array(dtype.Int64, m*n/37)}
	}},
}

func (c largeCall) plan() *plantest.Call {
	return must(plantest.New(must(codegen.Parse(c.signature, c.body)), codegen.Options{}, c.operands(9, 9)...))
}

func (c largeCall) wantVariant(t *testing.T, name string, call *plantest.Call) {
	t.Helper()
	if got := call.Variant.String(); !strings.HasPrefix(got, c.variant) {
		t.Errorf("%s: the variant is %q, want %q", name, got, c.variant+"...")
	}
}

func TestPlanningTilesAllocatesNothing(t *testing.T) {
	for name, c := range largeCalls {
		var calls [][]codegen.Operand
		for i := range 40 { // more than a planner remembers
			calls = append(calls, c.operands(20_001+2*i, 301+2*i))
		}
		call := c.plan()
		if allocs := testing.AllocsPerRun(2, func() {
			for _, operands := range calls {
				noError(t, call.Again(operands...))
			}
		}); allocs != 0 {
			t.Errorf("%s: %v allocations", name, allocs)
		}
		c.wantVariant(t, name, call)
	}
}

func TestTilesHaveWideOffsetsOnlyInHugeArrays(t *testing.T) {
	for name, c := range largeCalls {
		call := c.plan()
		for m, offset := range map[int]string{20_001: "int", 1<<31/301 + 1: "long long"} {
			noError(t, call.Again(c.operands(m, 301)...))
			c.wantVariant(t, name, call)
			if !strings.Contains(must(call.Source()), "using offset_t = "+offset+";") {
				t.Errorf("%s: with %d rows, an offset is not of type %s", name, m, offset)
			}
		}
	}
}

// A search that stops early leaves a tile too small to repay its block.
func TestTilesGrowPastAnyOverlap(t *testing.T) {
	scan := largeCall{"x[n] -> y[n]", "y = cumsum(x)", "tiled-cores ", func(m, n int) []codegen.Operand {
		return []codegen.Operand{array(dtype.Uint8, m, n), array(dtype.Uint64, m, n)}
	}}
	const rows = 143_360
	call := scan.plan()
	for n := 33; n < 256; n += 2 {
		noError(t, call.Again(scan.operands(rows, n)...))
		if stored := rows * n * 8 / call.Blocks; stored < 8<<10 {
			t.Errorf("rows of %d: a block of %v stores only %d bytes", n, call.Variant, stored)
		}
	}
}
