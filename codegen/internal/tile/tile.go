// Package tile plans kernels whose blocks each take a box of the loop, and copy their inputs' parts of it
// to shared memory. Elementwise kernels, reductions and scans all have such variants.
package tile

import (
	_ "embed"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// MinElements is where tiling starts. A smaller call takes no longer than its launch, however its elements are reached.
const MinElements = 1 << 18

// A block's shared memory, which leaves room for eight, six or five on a multiprocessor of an H100.
const OneCopyKB, TwoCopiesKB, MoreCopiesKB = 24, 36, 44

// WideSpan is the span from which offsets have 64 bits, since a copy may reach twice as far as its view.
const WideSpan = 1e9

// Variant is the part of a kind's variant that its boxes depend on.
type Variant struct {
	Rank     uint8 // of the loop
	SharedKB uint8
	Bulk     bool // long runs go by bulk copies: see the device helper Courier

	// An elementwise kernel's vectors have Vec elements, and lie along runs of RunRank axes.
	Vec, RunRank uint8
	CoreAxes     uint8 // a bit for each axis that is along a core
	WholeCores   bool  // a box has whole cores

	// These have a bit for each argument.
	Arrays   uint64
	Copied   uint64 // through shared memory
	Swizzled uint64 // the chunks of its copy trade places: see the device helper Copy
}

// InCore reports whether an axis is along a core.
func (v *Variant) InCore(axis int) bool { return v.CoreAxes>>axis&1 != 0 }

// IsArray reports whether an argument's bit is set in Arrays.
func (v *Variant) IsArray(arg int) bool { return v.Arrays>>arg&1 != 0 }

// Copies is likewise for Copied.
func (v *Variant) Copies(arg int) bool { return v.Copied>>arg&1 != 0 }

// Swizzles is likewise for Swizzled.
func (v *Variant) Swizzles(arg int) bool { return v.Swizzled>>arg&1 != 0 }

// Policy is a kind's say in the size of its boxes.
type Policy interface {
	// TileBytes returns the most that a box should have of its widest operand, whose elements have that size.
	TileBytes(v Variant, widest int) int
	// TileCost returns what the present box costs besides its copies, and whether the kind can work with it.
	TileCost(v Variant) (cost int, fits bool)
}

// AllAxes is the set of axes that has every bit.
const AllAxes = ^0

// PerAxis has a number for each axis of a loop.
type PerAxis = [kind.MaxRank]int

// Planner is the state of planning a tiled variant.
type Planner struct {
	*kind.Iterator
	policy Policy

	Domain *layout.Loop // over every element
	Output int          // the operand whose runs are stored, or -1 if no array is

	Spacing, Extent   PerAxis // how far apart boxes start, and how long they are
	RunRank           int     // see the device helper Box
	SharesHalos       bool    // whether views of one array share a copy
	DependsOnAliasing bool    // whether the plan counts on whether an output is also an input

	copies  []boxCopy
	partial int // what parts of sectors cost each of the outputs' runs
	turns   [kind.MaxRank]uint64

	grown     [8]grownBox
	nextGrown int
}

// NewPlanner returns one for the operands of an iterator.
func NewPlanner(it *kind.Iterator, policy Policy) *Planner {
	return &Planner{Iterator: it, policy: policy}
}

// Begin starts with boxes of one element, and reports whether there is room for the parameters.
func (p *Planner) Begin(loop *layout.Loop, output int) bool {
	p.Domain, p.Output = loop, output
	p.Spacing = PerAxis{1, 1, 1, 1, 1, 1}
	p.SharesHalos, p.DependsOnAliasing = false, false
	p.startCopies()
	return len(p.Operands)*(9+3*len(loop.Shape)) <= maxTileParams
}

// Template has the definitions that the tiled skeletons share.
//
//go:embed tile.cu.tmpl
var Template string

// ArgData is an argument, as those see it.
type ArgData struct {
	kind.ArgData
	IsCopied, IsSwizzled bool
}

// Describe adds what the variant does with an argument.
func (v *Variant) Describe(arg kind.ArgData) ArgData {
	return ArgData{arg, v.Copies(arg.Number), v.Swizzles(arg.Number)}
}

// EachAxis lists some text for each of the loop's axes, with its number in the place of #.
func (v *Variant) EachAxis(text string) string {
	return emit.Numbered(strings.ReplaceAll(text, "#", "%[1]d"), 0, int(v.Rank))
}
