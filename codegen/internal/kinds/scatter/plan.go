package scatter

import (
	"math"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/shapes"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// A place is what one index for each indexed axis picks in the target, and a position is that of such
// indices among the others.
type planner struct {
	kind.Iterator
	program *program
	shapes  shapes.Base

	indexRank         int // how many of the call's axes are the indices', which come first
	positions, places int
	placeSize         int // in elements

	sort, narrowSort kind.StagePlanner
	sortPlan         kind.Plan

	function, narrowFunction kind.Function
	table                    *kind.Table
	applies                  bool // the step that is being added does, and otherwise it finds the places
}

// The plan's temporaries, which are in the order of the sort's arguments. Each has a word for each position.
const (
	unsortedPlaces = kind.FirstTemporary - iota
	sortedPlaces
	sortedPositions
)

func (p *planner) params() *kind.Params {
	ps := &kind.Params{}
	ps.Pointer("const Table* table", kind.TableMemory)
	ps.Pointer("Place* unsorted", unsortedPlaces)
	ps.Pointer("const Place* places", sortedPlaces)
	ps.Pointer("const u64* positions", sortedPositions)
	ps.Int("u32 applies", func() int {
		if p.applies {
			return 1
		}
		return 0
	})
	p.AddStatus(ps)
	return ps
}

func (p *planner) Plan(plan *kind.Plan) error {
	plan.Reset()
	shape := p.shapes.Shape
	if err := p.Start(shape, p.shapes.Call.Operands); err != nil {
		return err
	}
	target, indexed := p.targetShape(), len(p.indices())
	p.indexRank = len(shape) - (len(target) - indexed)
	p.positions = layout.Size(shape[:p.indexRank])
	p.places = layout.Size(target[:indexed])
	p.placeSize = layout.Size(target[indexed:])
	if p.positions == 0 {
		return nil
	}
	if gpu.BlocksFor(p.positions*max(p.placeSize, 1)) > gpu.MaxBlocks {
		return kind.TooMany("indices")
	}

	function, isNarrow := &p.function, p.places <= math.MaxUint32 && !p.shapes.Call.Generic
	if isNarrow {
		function = &p.narrowFunction
	}

	plan.WriteTable(p.table)
	p.applies = false
	plan.Launch(function, gpu.BlocksFor(p.positions), gpu.BlockSize)
	if err := p.addSort(plan, isNarrow); err != nil {
		return err
	}
	if p.applies = true; p.placeSize > 0 {
		plan.Launch(function, gpu.BlocksFor(p.positions*p.placeSize), gpu.BlockSize)
	}
	return nil
}

func (p *planner) targetShape() []int { return p.Operands[p.Lead].Layout.Shape }

// addSort adds the temporaries, and the steps that sort the places.
func (p *planner) addSort(plan *kind.Plan, isNarrow bool) error {
	sort, place, rename := p.sort, dtype.Uint64, func(v kind.Variant) kind.Variant { return v }
	if isNarrow {
		sort, place, rename = p.narrowSort, dtype.Uint32, func(v kind.Variant) kind.Variant { return narrow{v} }
	}

	s := &kind.Stage{Core: []int{p.positions, p.positions}, Generic: p.shapes.Call.Generic}
	addArray := func(t dtype.Type, strides ...int) {
		memory := plan.AddTemporary(t.Size()*p.positions, syntax.Nowhere)
		along := layout.Layout{Shape: s.Core, Strides: strides}
		s.Operands = append(s.Operands, kind.Operand{DType: t, Base: memory.Placeholder(), Along: along})
		s.Memories = append(s.Memories, memory)
	}
	addArray(place, 1, 0)
	addArray(place, 0, 1)
	addArray(dtype.Int64, 0, 1)
	s.Operands = append(s.Operands, kind.Operand{DType: dtype.Int64, Scalar: true})
	if err := sort.PlanStage(&p.sortPlan, s); err != nil {
		return err
	}

	scratch := kind.ScratchMemory
	if p.sortPlan.Scratch > 0 {
		scratch = plan.AddTemporary(p.sortPlan.Scratch, syntax.Nowhere)
	}
	plan.Append(&p.sortPlan, s.Memories, scratch, rename)
	return nil
}
