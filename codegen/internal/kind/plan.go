package kind

// Plan is a call's work: some launches, in order, and the memory that they share.
// Planning into the same Plan again reuses its slices.
type Plan struct {
	Steps []Step // none if the call has no elements

	Table       []uint64 // is uploaded before the first step
	Scratch     int      // bytes
	ZeroScratch bool     // those must start as zeros

	// Alignment is how much of the operands' addresses the plan depends on: an array can move by
	// any multiple of it. If it is 0, or there is a table, a call with other addresses is planned again.
	Alignment int
}

// Step is one launch.
type Step struct {
	Variant         Variant
	Blocks, Threads int
	Params          []uint64 // each in the low bytes of its word
	Pointers        []Pointer
}

// Pointer says which memory one of a step's parameters points into.
type Pointer struct {
	Param  int
	Into   Memory
	Offset int // in bytes; unused for an operand
}

// Memory is the index of an operand, or else memory that a call gets only after it is planned.
type Memory int

// The memory that is no operand's.
const (
	TableMemory Memory = -1 - iota
	ScratchMemory
	StatusMemory // where a fault is reported
)

// Reset empties the plan.
func (p *Plan) Reset() { *p = Plan{Steps: p.Steps[:0], Table: p.Table[:0]} }

// Launch adds a step, with the values that the function's parameters have at present.
func (p *Plan) Launch(f *Function, blocks, threads int) {
	if len(p.Steps) < cap(p.Steps) {
		p.Steps = p.Steps[:len(p.Steps)+1] // whose slices can be reused
	} else {
		p.Steps = append(p.Steps, Step{})
	}
	s := &p.Steps[len(p.Steps)-1]
	*s = Step{f.Variant, blocks, threads, s.Params[:0], s.Pointers[:0]}
	for i := range f.Params.list {
		param := &f.Params.list[i]
		word := param.value()
		s.Params = append(s.Params, word)
		if param.isPointer {
			s.Pointers = append(s.Pointers, Pointer{i, param.into, int(word)})
		}
	}
}

// TakeScratch makes room for some more bytes, and returns their offset, which is a multiple of 16.
func (p *Plan) TakeScratch(bytes int) (offset int) {
	offset = p.Scratch
	p.Scratch += (bytes + 15) &^ 15
	return offset
}

// Relocate tells the steps where the table, the scratch memory or the status is.
func (p *Plan) Relocate(memory Memory, address uint64) {
	for i := range p.Steps {
		s := &p.Steps[i]
		for _, pointer := range s.Pointers {
			if pointer.Into == memory {
				s.Params[pointer.Param] = address + uint64(pointer.Offset)
			}
		}
	}
}

// Move updates the plan for an array operand that is now some bytes further on, with
// nothing else changed. It reports false if the call must be planned again.
func (p *Plan) Move(operand, bytes int) bool {
	if p.Alignment == 0 || len(p.Table) > 0 || bytes&(p.Alignment-1) != 0 {
		return false
	}
	for i := range p.Steps {
		s := &p.Steps[i]
		for _, pointer := range s.Pointers {
			if pointer.Into == Memory(operand) {
				s.Params[pointer.Param] += uint64(bytes)
			}
		}
	}
	return true
}
