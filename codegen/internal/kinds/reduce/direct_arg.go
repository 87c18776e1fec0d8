package reduce

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// directArg is an argument, as a direct variant reaches it.
type directArg struct {
	kind.ArgData
	Fold    *emit.Step // set if it is folded across the cores
	variant *directVariant
}

// InSmem reports whether it is kept in shared memory between passes.
func (a directArg) InSmem() bool { return a.variant.keepsInSmem(a.Number) }

// IsPrefetched reports whether the part of it that a later core has is prefetched.
func (a directArg) IsPrefetched() bool { return a.variant.Prefetched>>a.Number&1 != 0 }

// IsHeld reports whether it is loaded once for all of a group's cores.
func (a directArg) IsHeld() bool { return a.variant.Held>>a.Number&1 != 0 }

// isAligned reports whether it moves in aligned vectors.
func (a directArg) isAligned() bool { return a.Is("Flat") || a.Is("Reversed") }

// Next spells the stride from one of a thread's cores to the next, or is empty if that is 0.
func (a directArg) Next() string {
	switch v := a.variant; {
	case v.Cores == 1 || a.Is("Repeat"):
		return ""
	case v.Windows:
		return fmt.Sprint("spread * ", a.Stem, "_stride", v.SpreadAxis)
	}
	return a.Stem + "_stride0"
}

// OfCore spells its value in the thread's core c, given that it has no core dimension.
func (a directArg) OfCore() string {
	next := a.Next()
	switch {
	case a.IsCoordinate && next != "":
		return a.Stem + "_value + c * " + next
	case a.Is("Scalar"):
		return a.Stem + "_value"
	case next != "":
		return a.Stem + "_data[c * " + next + "]"
	}
	return "*" + a.Stem + "_data"
}

// LoadFunction names the one that loads it into a fragment.
func (a directArg) LoadFunction() string {
	switch a.variant.Access[a.Number] {
	case Flat:
		return "load_flat"
	case Reversed:
		return "load_flat</*REVERSED=*/true>"
	case Shifted:
		return "load_shifted"
	default:
		return "load_strided"
	}
}

// StoreFunction names the one that stores it from a fragment.
func (a directArg) StoreFunction() string {
	switch a.variant.Access[a.Number] {
	case Flat:
		return "store_flat"
	case Reversed:
		return "store_flat</*REVERSED=*/true>"
	default:
		return "store_strided"
	}
}

// CoreOffset spells that of its first element in the thread's first core.
func (a directArg) CoreOffset() string { return a.OffsetOf("group.core") }

// OffsetOf is likewise for another thread's.
func (a directArg) OffsetOf(core string) string {
	if a.variant.Windows {
		core += " / CORES"
	}
	return "offset_of(" + core + ", " + axesAndStrides("across", strideNames(a.Stem, 0, int(a.variant.Rank))) + ")"
}

// Along spells its Strides along a core.
func (a directArg) Along() string {
	names := strideNames(a.Stem, int(a.variant.Rank), int(a.variant.CoreRank))
	switch {
	case a.Is("Reversed"):
		names[0] = "-1"
	case a.variant.hasUnitStride(a.Number):
		names[0] = "1"
	}
	return alongStrides(names)
}

func strideNames(stem string, first, count int) []string {
	return strings.Split(emit.Numbered(stem+"_stride%d", first, count), ", ")
}

// alongStrides spells the device's Strides.
func alongStrides(names []string) string {
	return fmt.Sprintf("Strides<%d>{%s}", len(names), axesAndStrides("along", names))
}

// axesAndStrides takes the name of a loop's divisors. A loop of one axis has none.
func axesAndStrides(axes string, strides []string) string {
	if len(strides) == 1 {
		axes = "nullptr"
	}
	return axes + ", {" + strings.Join(strides, ", ") + "}"
}
