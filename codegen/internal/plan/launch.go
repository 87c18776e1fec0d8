package plan

import (
	"math/bits"

	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Kernel is what planning needs to know of a checked kernel.
type Kernel struct {
	Args   []Arg
	Lead   int  // the output whose memory the loop follows
	Weight int  // operations in the body
	Faults bool // whether the body takes a status slot

	Passes  *passes.Schedule // set if there is a core dimension, so that PlanCore is what plans it
	Indices int              // see ir.Core
	Loops   *loops.Body      // set for a gufunc, which PlanGufunc plans

	At         bool // whether PlanAt is what plans it
	Target     int  // for At, the input that Lead is written back to
	IndexFault int  // the status of a bad index: ReduceAt's, or At's on axis 0, which the other axes' follow
}

// Arg is one argument of a Kernel.
type Arg struct {
	Size       int // of an element, in bytes
	In, Out    bool
	Array      bool // it has the core dimension
	Rereads    bool // several passes load it
	Coordinate bool // see CoordinateArg
}

// CoordinateArg stands for index(axis). Its operand is a scalar that has strides, so it takes part in sorting
// and merging the axes, and in no choice about memory. Its values are the addresses that bytes from 0 on would have.
var CoordinateArg = Arg{Size: 1, In: true, Coordinate: true}

// Operand is an array or a scalar.
type Operand struct {
	Layout *layout.Layout
	Along  *layout.Layout // for PlanCore and PlanGufunc, over the elements of one core
	Base   uint64         // the address that Layout counts from
	Scalar bool
	Bits   *[2]uint64 // a scalar's bytes
}

// Launch is a planned call. Its memory is reused by the next Plan.
type Launch struct {
	Variant Variant
	Blocks  int
	Threads int
	Params  []uint64 // with 0 for the addresses of the table and the status
	Table   []uint64 // the generic variant's
	Stages  []Stage  // if it takes several launches
	Scratch int      // that they share, in bytes
	Clear   bool     // whether that must start as zeros

	loop      layout.Loop
	layouts   []*layout.Layout
	addresses []uint64              // of each operand's first element visited
	places    [syntax.MaxArgs]int16 // of each array's address in Params
	count     int
	boxes
	cores
	gufunc
}

const maxBlocks = 1<<31 - 1

// Plan plans a call over a shape that every operand broadcasts to.
func (l *Launch) Plan(k *Kernel, shape []int, operands []Operand, generic bool) error {
	l.reset()
	if l.count = layout.Size(shape); l.count == 0 {
		return nil
	}
	for i := range operands {
		l.layouts = append(l.layouts, operands[i].Layout)
	}
	l.loop.Coalesce(shape, l.layouts, k.Lead)
	for i := range operands {
		l.addresses = append(l.addresses, operands[i].Base+uint64(l.loop.Offsets[i]*k.Args[i].Size))
	}

	if !generic {
		l.choose(k, operands)
	}
	switch v := &l.Variant; {
	case v.Generic():
		l.fillTable(k, operands)
		l.Blocks = blocksFor(l.count)
	case v.Tiled():
		l.fillTileParams(k, operands, 0)
	default:
		l.fillParams(k, operands)
		l.Blocks = blocksFor((l.count-1)>>bits.TrailingZeros(uint(v.Lanes*v.Unroll)) + 1)
	}
	if l.Blocks > maxBlocks {
		return tooMany("elements")
	}
	return nil
}

func (l *Launch) reset() {
	l.layouts, l.addresses, l.Params, l.Table, l.Stages = l.layouts[:0], l.addresses[:0], l.Params[:0], l.Table[:0], l.Stages[:0]
	l.Variant, l.Blocks, l.Threads, l.Scratch, l.Clear = Variant{}, 0, Threads, 0, false
}

// Move adds to an array's address, unless that could change the plan.
func (l *Launch) Move(arg, bytes int) bool {
	if l.Variant.Access[arg] == Scalar || bytes%vectorBytes != 0 || l.Variant.Tiled() && (l.sharesHalos || l.isPinned || bytes%sectorBytes != 0) {
		return false
	}
	l.Params[l.places[arg]] += uint64(bytes)
	return true
}

func (l *Launch) fillParams(k *Kernel, operands []Operand) {
	l.Variant.EachParam(k, func(kind ParamKind, arg, axis int) {
		l.Params = append(l.Params, l.param(&l.loop, operands, kind, arg, axis))
	})
}

// param returns the next parameter, or 0 for one that is filled in later.
func (l *Launch) param(loop *layout.Loop, operands []Operand, kind ParamKind, arg, axis int) (word uint64) {
	switch kind {
	case Count:
		word = uint64(l.count)
	case Size:
		word = uint64(loop.Shape[axis])
	case Magic:
		word = magic(loop.Shape[axis], l.Variant.Wide)
	case Shift:
		word = shift(loop.Shape[axis])
	case Data:
		word, l.places[arg] = l.addresses[arg], int16(len(l.Params))
	case Stride:
		word = uint64(loop.Stride(axis, arg))
	case Value, Real:
		word = operands[arg].Bits[0]
	case Imag:
		word = operands[arg].Bits[1]
	}
	return word
}
