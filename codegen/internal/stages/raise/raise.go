// Package raise turns a gufunc whose arrays are all stored into arrays of package graph, with jumps
// between them where a loop or an if has to be run by the host.
//
// A segment is what lies between two jumps. It reads slots, which are given arrays, and ends by giving
// slots new values. Each variable has a slot. What cannot be put as whole arrays, such as a loop
// that takes one element after another, is a region: it stays a gufunc, and is a segment by itself.
package raise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Body is a raised gufunc.
type Body struct {
	Graph *graph.Graph
	Code  []Instruction
	// These have a slot for each argument that is an input, or an output, and otherwise nil.
	Inputs, Outputs []*graph.Array
	// Symbols is how many values the host has: the gufunc's Dims, the number of the call's cores,
	// and then for each depth of loop a count of its iterations from 0.
	Symbols int
}

// Instruction is one step of the host's.
type Instruction struct {
	Op      Op
	Segment *Segment
	Test    *Test
	Counter int         // its place among the host's values
	Target  int         // the instruction that a jump goes to
	At      syntax.Span // of the loop that goes round
	Trips   ir.Affine   // how many iterations a loop that starts may have, or a typical count
}

// Op is what an instruction does.
type Op uint8

// The instructions.
const (
	Run           Op = iota // the Segment
	Jump                    // to Target
	JumpUnless              // the Test holds
	StartLoop               // sets Counter to 0
	NextIteration           // adds 1 to Counter, and jumps to the loop's test
)

// Segment is some arrays to compute, with no jump among them.
type Segment struct {
	Moves   []Move         // they are made together, at the end
	Effects []*graph.Array // these are computed for their faults
	Region  *Region        // in place of those

	Live, Kept Slots // those that it or later code reads, and those of them that later code finds unchanged
	// Remaining has, for each loop around it, how many more iterations there may be.
	Remaining []ir.Affine

	mayFault []*graph.Array // effects, unless something else needs them
}

// Move gives a slot a value.
type Move struct{ Slot, Value *graph.Array }

// Slots is a set of them.
type Slots map[*graph.Array]bool

// Test is the condition of a jump.
type Test struct {
	At syntax.Span
	// Cond is set if the condition needs only the host's values and the inputs. If the host cannot
	// evaluate it, Segment computes Flag. Otherwise the segment before the test has done that.
	Cond    *graph.Node
	Segment *Segment
	Flag    *graph.Array
}

// Options say how to raise a body.
type Options struct {
	Sizes KnownSizes
	// OneRegion leaves the whole body as it is. It must zero its outputs itself.
	OneRegion bool
}

// KnownSizes has a class for each named dimension. It is the size itself, 0 for any size, or Large.
type KnownSizes [syntax.MaxDims]uint8

// Large is the class of all sizes from that one on. Knowing it settles most of the bounds of slices and pads.
const Large = 33

// Of raises a program that was checked with [check.ForStages], or for one region [check.Stored].
func Of(p *check.Program, options Options) *Body {
	symbols := len(p.Gufunc.Dims) + 1 + loopDepth(p.Body)
	g := graph.New(symbols)
	b := &builder{
		Body:    &Body{Graph: g, Symbols: symbols},
		raiser:  newRaiser(g, p, options.Sizes),
		program: p,
		uses:    countUses(p),

		hostValues: map[int]*ir.Symbol{},
		costs:      map[*graph.Array]int{},
	}
	b.bindArguments(!options.OneRegion)
	if options.OneRegion {
		b.region = p.Body.Flat()
	} else {
		b.degree = b.unconditionalDegree(p.Body)
		if ir.Contains[*ir.Assert](p.Body) {
			b.set(b.passed, value{number: g.Const(&ir.Const{Typed: b.passed.Typed, Int: 1})})
		}
		b.block(p.Body)
	}
	b.storeOutputs()
	b.findLiveSlots()
	return b.Body
}

func loopDepth(stmt ir.Stmt) (depth int) {
	for _, inner := range ir.Inner(stmt) {
		depth = max(depth, loopDepth(inner))
	}
	if isUsersLoop(stmt) {
		depth++
	}
	return depth
}

// isUsersLoop reports whether a statement is a for of the text, and not a part of an array expression.
func isUsersLoop(stmt ir.Stmt) bool {
	if loop, isRange := stmt.(*ir.Range); isRange {
		return !loop.Elements && loop.Fold == nil
	}
	_, isLoop := stmt.(*ir.Loop)
	return isLoop
}

func (b *builder) bindArguments(zeroesOutputs bool) {
	for i, arg := range b.program.Args {
		var input *graph.Array
		array := b.program.Gufunc.Arrays[i]
		if arg.In {
			input = b.given(arg.Var, array)
			input.Memory = input.DType
			b.readOnly[input] = !arg.Out
		}
		b.Inputs = append(b.Inputs, input)
		switch {
		case arg.Coordinate: // which has no memory, and so must not pass for a slot's value
			b.set(arg.Var, value{number: b.g.Apply(&ir.Convert{Typed: arg.Var.Typed}, b.g.Read(input, nil, true))})
		case arg.In && array == nil:
			b.set(arg.Var, value{number: b.g.Read(input, nil, true)})
		case arg.In:
			b.set(arg.Var, value{array: input, of: array})
		case array != nil && zeroesOutputs:
			b.set(arg.Var, value{array: b.zeros(array), of: array})
		}
	}
}

// storeOutputs ends the last segment.
func (b *builder) storeOutputs() {
	b.endRegion()
	segment := b.newSegment()
	for i, arg := range b.program.Args {
		var output *graph.Array
		if arg.Out {
			output = b.given(arg.Var, b.program.Gufunc.Arrays[i])
			output.Memory = output.DType
			last := b.get(arg.Var).array
			if last == nil {
				last = b.define(graph.Array{Name: output.Name, Memory: output.Memory, X: b.g.Rounded(b.number(arg.Var))})
			}
			segment.Moves = append(segment.Moves, Move{output, last})
		}
		b.Outputs = append(b.Outputs, output)
	}
	b.add(Instruction{Op: Run, Segment: segment})
}
