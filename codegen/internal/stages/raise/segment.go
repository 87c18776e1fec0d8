package raise

import (
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
)

// A value that takes no more than so many nodes, from inputs that never change, stays in hand from one
// segment to the next. So a view of an input is not copied, and a number that the host knows stays known.
const (
	maxKeptArrayCost  = 3
	maxKeptNumberCost = 64
	costly            = 1 << 20
)

// costOf counts the nodes that compute an array from those inputs, up to costly.
func (b *builder) costOf(a *graph.Array) int {
	if cost, isKnown := b.costs[a]; isKnown {
		return cost
	}
	cost := costly
	switch {
	case b.readOnly[a]:
		cost = 0
	case a.IsElementwise():
		cost = 0
		graph.Walk(func(n *graph.Node) {
			if n.Op == graph.Loop || n.Op == graph.Faults {
				cost = costly
			}
			cost++
		}, a.X)
		for _, read := range a.Reads {
			cost += b.costOf(read.Array)
		}
	}
	b.costs[a] = min(cost, costly)
	return b.costs[a]
}

// newSegment returns one that has the effects so far, and no moves.
func (b *builder) newSegment() *Segment {
	s := &Segment{Effects: b.effects, mayFault: b.mayFault}
	for _, loop := range b.loops {
		s.Remaining = append(s.Remaining, loop.remaining)
	}
	b.segmentEffects = segmentEffects{}
	return s
}

// endSegment moves each variable that has changed to its slot, and ends any open region.
func (b *builder) endSegment(more ...Move) {
	b.endRegion()
	b.moveToSlots(more...)
}

func (b *builder) moveToSlots(more ...Move) {
	segment := b.newSegment()
	segment.Moves = more
	for _, v := range b.changedSince(0) {
		held, maxCost := b.values[v], maxKeptArrayCost
		if held == (value{}) {
			continue
		}
		if held.array == nil {
			held.array, maxCost = b.define(graph.Array{Name: v.Name, X: held.number}), maxKeptNumberCost
		}
		segment.Moves = append(segment.Moves, Move{b.slotOf(v, held.of), held.array})
		if b.costOf(held.array) > maxCost {
			delete(b.values, v)
		}
	}
	b.changes = nil
	b.g.ForgetArrays()
	if len(segment.Moves)+len(segment.Effects)+len(segment.mayFault) > 0 {
		b.add(Instruction{Op: Run, Segment: segment})
	}
}

func (b *builder) slotOf(v *ir.Var, array *ir.Array) *graph.Array {
	if b.slots[v] == (value{}) {
		slot := b.given(v, array)
		b.slots[v] = value{array: slot, of: array}
		if array == nil {
			b.slots[v] = value{number: b.g.Read(slot, nil, true)}
		}
	}
	if array == nil {
		return b.slots[v].number.Array
	}
	return b.slots[v].array
}

// findLiveSlots fills in each segment's, and drops the moves that nothing reads.
func (b *builder) findLiveSlots() {
	live := make([]Slots, len(b.Code)+1) // before each instruction
	live[len(b.Code)] = Slots{}
	for _, output := range b.Outputs {
		if output != nil {
			live[len(b.Code)][output] = true
		}
	}
	after := func(i int) Slots {
		slots := Slots{}
		switch in := b.Code[i]; in.Op {
		case Jump, NextIteration:
			maps.Copy(slots, live[in.Target])
		case JumpUnless:
			slots[in.Test.Flag] = true
			maps.Copy(slots, live[in.Target])
			fallthrough
		default:
			maps.Copy(slots, live[i+1])
		}
		return slots
	}
	for changed := true; changed; {
		changed = false
		for i, in := range slices.Backward(b.Code) {
			slots := after(i)
			if s := in.Runs(); s != nil {
				slots = s.liveBefore(slots)
			}
			changed = changed || len(slots) > len(live[i])
			live[i] = slots
		}
	}
	for i, in := range b.Code {
		if s := in.Runs(); s != nil {
			s.dropUnread(after(i))
		}
	}
}

// Runs returns the segment that an instruction may run, or nil.
func (in *Instruction) Runs() *Segment {
	if in.Test != nil {
		return in.Test.Segment
	}
	return in.Segment
}

// Results lists the arrays that a segment is there to compute.
func (s *Segment) Results() []*graph.Array {
	results := slices.Clone(s.Effects)
	for _, move := range s.Moves {
		results = append(results, move.Value)
	}
	return results
}

// values lists the effects, and what the segment moves to some slots.
func (s *Segment) values(slots Slots) []*graph.Array {
	values := slices.Clone(s.Effects)
	for _, move := range s.Moves {
		if slots[move.Slot] {
			values = append(values, move.Value)
		}
	}
	return values
}

func (s *Segment) liveBefore(after Slots) Slots {
	s.Kept = maps.Clone(after)
	for _, move := range s.Moves {
		delete(s.Kept, move.Slot)
	}
	roots := append(s.values(after), s.mayFault...)
	if s.Region != nil {
		for _, operand := range s.Region.Operands {
			if operand.Out {
				delete(s.Kept, operand.Slot)
			}
			if operand.In && operand.Slot != nil {
				roots = append(roots, operand.Slot)
			}
		}
	}
	s.Live = maps.Clone(s.Kept)
	for _, a := range graph.Reachable(roots...) {
		if a.X == nil {
			s.Live[a] = true
		}
	}
	return s.Live
}

func (s *Segment) dropUnread(after Slots) {
	s.Moves = slices.DeleteFunc(s.Moves, func(move Move) bool { return !after[move.Slot] })
	needed := Slots{}
	for _, a := range graph.Reachable(s.values(after)...) {
		needed[a] = true
	}
	for _, a := range slices.Backward(s.mayFault) {
		if !needed[a] {
			s.Effects = append(s.Effects, a)
			for _, operand := range graph.Reachable(a) {
				needed[operand] = true
			}
		}
	}
}
