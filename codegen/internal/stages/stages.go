// Package stages splits a gufunc into launches that pass arrays on in scratch memory.
//
// Package raise turns the checked body into segments of whole arrays, with jumps between them. Package fuse
// groups each segment's arrays into stages. This package then gives each stage a program for one of the
// kinds, and says how that program's operands are views of the arrays. None of it depends on a call's sizes.
package stages

import (
	"errors"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/fuse"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/raise"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// Split is a body in stages. It is immutable.
type Split struct {
	*raise.Body
	Stages map[*raise.Segment][]*Stage
	// Destinations has the arrays that may end up as an output, and so are best stored there.
	Destinations map[*graph.Array]Destination
}

// Destination is an output.
type Destination struct {
	Arg int
	// Carried says that the array gets there only if no loop around it goes round again.
	Carried bool
}

// Kind is what sort of program a stage has.
type Kind uint8

// The kinds.
const (
	Elementwise Kind = iota
	Rows
	Region // a gufunc
	Order  // see [ir.Ordered]
)

// Stage is a program, and how it meets the arrays.
type Stage struct {
	Kind Kind
	Form
	// Narrow is the same with indices of 32 bits, if it computes any. It serves where FitsNarrow holds.
	Narrow *Form
	// The extents of its loops, after those over the call's cores.
	Across, Along []ir.Affine
	FirstRank     ir.Affine // of those that a sort gives, which may be only some

	Guide   *Operand // roughly how it fetches from the array that it fetches most from, if that matters
	Results []Result
	Dead    []*graph.Array // which no later stage reads
	Places  []syntax.Span

	// Unless is set for a stage that only checks sizes. It need not run if none of these is negative.
	Unless []ir.Affine
	// Otherwise is stages that do the same. They run if the kind has no strategy for this one,
	// if one of Assumes is negative, or if the axes that one of its views merges do not nest.
	Otherwise []*Stage
	Assumes   []ir.Affine
	// IsSpecial says that it cannot serve every call, so the generic plan has Otherwise.
	IsSpecial bool
	// IsDivisible says that Otherwise comes to a stage for each of its passes.
	IsDivisible bool
}

// Form is a stage's program for one width of index.
type Form struct {
	Program  *ir.Program
	Operands []Operand // for each of its arguments

	indices, divisors []ir.Affine // that it computes, and that must be positive
}

// Operand says what a stage's argument is given.
type Operand struct {
	Role  Role
	Array *graph.Array
	// These give, for each of a view's axes, its first index and the step for each of the stage's loops.
	Start []ir.Affine
	Steps [][]ir.Affine
	// Merged lists those whose index is 0, since the next axis's runs on through them.
	Merged []int

	Axis  int
	Value ir.Affine
	IsNew bool // it is of the array that the stage stores, and not of one that that replaces
}

// Role is what an operand is.
type Role uint8

// The roles.
const (
	View       Role = iota // of Array
	Core                   // all of Array, for a region
	Address                // of Array's first element
	CoreOffset             // how many elements from there the core starts
	Stride                 // of Array, along Axis
	Coordinate             // the counter of the loop numbered Axis
	Size                   // Value
	Constant               // a float, whose bits are Value
	Magic                  // what an integer below 2**31 is multiplied by, to divide it by Value
	Shift                  // and how far the product is then moved down
)

// Result is an array that a stage stores.
type Result struct {
	Array *graph.Array
	// Updates, if set, has the elements that the stage leaves alone.
	Updates *graph.Array
	// MayOverwrite are arrays of which each element is read only where the one in its place is stored.
	MayOverwrite []*graph.Array
}

// ErrTooManyOperands says that some stage is past the limit on a kernel's arguments.
var ErrTooManyOperands = errors.New("a stage has too many operands")

// What stages are chosen for.
const (
	typicalDimension = 4096
	typicalParameter = 8
)

// A body with more stages than this was likely written by a program, and repeats itself but for its
// constants. Those are then operands, so that such stages are compiled once.
const maxStagesWithConstants = 16

// Of splits a checked gufunc.
func Of(p *check.Program, options raise.Options) (*Split, error) {
	s := &Split{Body: raise.Of(p, options), Stages: map[*raise.Segment][]*Stage{}}
	sizes := make(fuse.Sizes, s.Symbols)
	for i, dim := range p.Gufunc.Dims {
		sizes[i] = typicalParameter
		if dim.Kind == ir.Dimension {
			sizes[i] = typicalDimension
		}
	}
	sizes[len(p.Gufunc.Dims)] = 1 // core
	l := lowerer{g: s.Graph, sizes: sizes, fastMath: p.FastMath, coordinates: map[*graph.Array]bool{}}
	for i, arg := range p.Args {
		l.coordinates[s.Inputs[i]] = arg.Coordinate
	}
	fused, count := map[*raise.Segment][]*fuse.Stage{}, 0
	for _, in := range s.Code {
		if segment := in.Runs(); segment != nil {
			fused[segment] = fuse.Segment(s.Graph, segment.Results(), sizes)
			count += len(fused[segment])
		}
	}
	l.passesConstants = count > maxStagesWithConstants
	for _, in := range s.Code {
		if segment := in.Runs(); segment != nil {
			s.Stages[segment] = l.segment(segment, fused[segment])
		}
	}
	for stage := range s.All() {
		if len(stage.Operands) > syntax.MaxArgs {
			return nil, ErrTooManyOperands
		}
	}
	s.findDestinations()
	s.Graph = nil // most of whose nodes nothing needs any more
	return s, nil
}

// All yields each stage, and each that may stand for one.
func (s *Split) All() func(yield func(*Stage) bool) {
	return func(yield func(*Stage) bool) {
		var pending []*Stage
		for _, in := range s.Code {
			pending = append(pending, s.Stages[in.Runs()]...)
		}
		for ; len(pending) > 0 && yield(pending[0]); pending = pending[1:] {
			pending = append(pending, pending[0].Otherwise...)
		}
	}
}

func (l *lowerer) segment(segment *raise.Segment, fused []*fuse.Stage) []*Stage {
	stages, needed := l.stages(fused), maps.Clone(segment.Kept)
	if segment.Region != nil {
		stages = append(stages, regionStage(segment.Region))
	}
	for _, move := range segment.Moves {
		needed[move.Value] = true
	}
	findDead(stages, needed)
	return stages
}

func regionStage(region *raise.Region) *Stage {
	stage := &Stage{Kind: Region, Form: Form{Program: region.Program}, Places: region.Places}
	for _, o := range region.Operands {
		operand := Operand{Role: Core, Array: o.Slot, IsNew: o.Out}
		if o.Slot == nil {
			operand = Operand{Role: Size, Value: o.Value}
		}
		stage.Operands = append(stage.Operands, operand)
		if o.Out && o.In {
			stage.Results = append(stage.Results, Result{Array: o.Slot, Updates: o.Slot})
		} else if o.Out {
			stage.Results = append(stage.Results, Result{Array: o.Slot})
		}
	}
	return stage
}

// Reads lists the arrays whose elements the stage needs, once each.
func (s *Stage) Reads() (arrays []*graph.Array) {
	add := func(a *graph.Array) {
		if a != nil && !slices.Contains(arrays, a) {
			arrays = append(arrays, a)
		}
	}
	for _, o := range s.Operands {
		if !o.IsNew {
			add(o.Array)
		}
	}
	for _, result := range s.Results {
		add(result.Updates)
	}
	return arrays
}

// findDead fills in each stage's, given the arrays that are needed after them all. It adds those that they read.
func findDead(stages []*Stage, needed raise.Slots) {
	for _, stage := range slices.Backward(stages) {
		if stage.Otherwise != nil {
			after := maps.Clone(needed)
			findDead(stage.Otherwise, after)
		}
		for _, a := range stage.Reads() {
			if !needed[a] {
				needed[a], stage.Dead = true, append(stage.Dead, a)
			}
		}
	}
}

// findDestinations follows each output back through moves, and through updates in place.
func (s *Split) findDestinations() {
	s.Destinations = map[*graph.Array]Destination{}
	for arg, output := range s.Outputs {
		if output != nil {
			s.Destinations[output] = Destination{Arg: arg}
		}
	}
	pass := func(to, from *graph.Array, isCarried bool) {
		d, hasOne := s.Destinations[to]
		if _, isTaken := s.Destinations[from]; hasOne && !isTaken {
			s.Destinations[from] = Destination{d.Arg, d.Carried || isCarried}
		}
	}
	for _, in := range slices.Backward(s.Code) {
		segment := in.Runs()
		if segment == nil {
			continue
		}
		for _, move := range segment.Moves {
			pass(move.Slot, move.Value, len(segment.Remaining) > 0)
		}
		for _, stage := range slices.Backward(s.Stages[segment]) {
			for _, result := range stage.Results {
				if result.Updates != nil {
					pass(result.Array, result.Updates, false)
				}
			}
		}
	}
}

// Copy returns the program that copies elements of some type. Its input comes first.
func Copy(t dtype.Type) *ir.Program {
	from, to := &ir.Var{Typed: ir.Typed{DType: t}, Name: "x"}, &ir.Var{Typed: ir.Typed{DType: t}, Name: "copy"}
	return &ir.Program{
		Args: []ir.Arg{{Var: from, In: true}, {Var: to, Out: true}},
		Body: &ir.Block{Stmts: []ir.Stmt{&ir.Assign{Var: to, X: from}}},
	}
}
