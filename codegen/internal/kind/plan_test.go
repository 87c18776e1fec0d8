package kind_test

import (
	"maps"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

func TestEachStepHasItsOwnParametersAndPointers(t *testing.T) {
	stage := 0
	ps := &kind.Params{}
	ps.Int("u32 stage", func() int { return stage })
	ps.NewLine()
	ps.PointerAt("char* scratch", kind.ScratchMemory, func() int { return 16 * stage })
	ps.Pointer("u32* status", kind.StatusMemory)
	if got, want := ps.String(), "u32 stage,\n    char* scratch, u32* status"; got != want {
		t.Errorf("declared %q, want %q", got, want)
	}

	var plan kind.Plan
	for stage = range 2 {
		plan.Launch(&kind.Function{Variant: kind.Generic{}, Params: ps}, 1, 32)
	}
	plan.Relocate(kind.ScratchMemory, 0x7000) // a repeated call gets other memory
	plan.Relocate(kind.ScratchMemory, 0x1000)
	plan.Relocate(kind.StatusMemory, 0x2000)
	want := [][]uint64{{0, 0x1000, 0x2000}, {1, 0x1010, 0x2000}}
	if diff := cmp.Diff(want, [][]uint64{plan.Steps[0].Params, plan.Steps[1].Params}); diff != "" {
		t.Errorf("parameters (-want +got):\n%s", diff)
	}
}

func TestAnOperandMovesOnlyByMultiplesOfTheAlignment(t *testing.T) {
	for _, c := range []struct {
		alignment, bytes int
		want             uint64
	}{{16, 48, 148}, {16, -32, 68}, {16, 8, 100}, {32, 16, 100}, {0, 64, 100}} {
		step := kind.Step{Params: []uint64{7, 100}, Pointers: []kind.Pointer{{Param: 0, Into: 1}, {Param: 1, Into: 0}}}
		plan := kind.Plan{Steps: []kind.Step{step}, Alignment: c.alignment}
		if moved := plan.Move(0, c.bytes); moved != (c.want != 100) {
			t.Errorf("%+v: Move gave %t", c, moved)
		}
		if diff := cmp.Diff([]uint64{7, c.want}, step.Params); diff != "" {
			t.Errorf("%+v: parameters (-want +got):\n%s", c, diff)
		}
	}
}

func TestListsKeepAnyValues(t *testing.T) {
	values := []int{0, -1, math.MinInt, math.MaxInt, 4, 5, 6, 7, 8, 9}
	if diff := cmp.Diff(values, kind.IntsOf(values...).AppendTo(nil)); diff != "" {
		t.Errorf("Ints (-want +got):\n%s", diff)
	}
	sizes := kind.SizeOf("k", 1).With(kind.SizeOf("", -2)).With(kind.SizeOf("α\x00", 3)).With(kind.SizeOf("k", 4))
	if diff := cmp.Diff(map[string]int{"": -2, "α\x00": 3, "k": 4}, maps.Collect(sizes.All())); diff != "" {
		t.Errorf("Sizes (-want +got):\n%s", diff)
	}
}
