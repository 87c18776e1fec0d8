package kind

// Plan is a call's work: some launches, in order, and the memory that they share.
// Planning into the same Plan again reuses its slices.
type Plan struct {
	Steps []Step // none if the call has no elements

	Table         []uint64  // is uploaded before the first step
	TablePointers []Pointer // the words of it that are addresses
	Scratch       int       // bytes
	ZeroScratch   bool      // those must start as zeros, but for any that TakeBuffer gave
	bufferBytes   int

	// These are for a body that has stages, whose plan has temporaries in place of Scratch.
	Temporaries []Temporary
	Rest        *Rest
	// Summaries describes the stages that the steps belong to, and may be nil.
	Summaries func() []StageSummary

	// Work counts the operations, loads and stores that the steps do, roughly.
	Work float64
	// Time is about how long a gufunc's steps take, in launches that do nothing. Other kinds leave it 0.
	Time float64

	// Alignment is how much of the operands' addresses the plan depends on: an array can move by
	// any multiple of it. If it is 0, a call with other addresses is planned again.
	Alignment int
}

// Step is one launch.
type Step struct {
	Variant         Variant
	Blocks, Threads int
	Params          []uint64 // each in the low bytes of its word
	Pointers        []Pointer

	// So many bytes at the start of a temporary are zeroed first.
	Zero      Memory
	ZeroBytes int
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
func (p *Plan) Reset() {
	*p = Plan{Steps: p.Steps[:0], Table: p.Table[:0], TablePointers: p.TablePointers[:0], Temporaries: p.Temporaries[:0]}
}

func (p *Plan) addStep(v Variant, blocks, threads int) *Step {
	if len(p.Steps) < cap(p.Steps) {
		p.Steps = p.Steps[:len(p.Steps)+1] // whose slices can be reused
	} else {
		p.Steps = append(p.Steps, Step{})
	}
	s := &p.Steps[len(p.Steps)-1]
	*s = Step{Variant: v, Blocks: blocks, Threads: threads, Params: s.Params[:0], Pointers: s.Pointers[:0]}
	return s
}

// WriteTable gives the plan the words that a table has at present.
func (p *Plan) WriteTable(t *Table) {
	p.Table = t.Append(p.Table[:0])
	p.TablePointers = append(p.TablePointers[:0], t.writer.pointers...)
}

// Launch adds a step, with the values that the function's parameters have at present.
func (p *Plan) Launch(f *Function, blocks, threads int) {
	s := p.addStep(f.Variant, blocks, threads)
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

// TakeBuffer is [Plan.TakeScratch] for bytes that need no zeros. They must come after all that do.
func (p *Plan) TakeBuffer(bytes int) (offset int) {
	offset = p.TakeScratch(bytes)
	p.bufferBytes += p.Scratch - offset
	return offset
}

// ZeroBytes returns how many of the first bytes of the scratch memory must start as zeros.
func (p *Plan) ZeroBytes() int {
	if !p.ZeroScratch {
		return 0
	}
	return p.Scratch - p.bufferBytes
}

// Relocate tells the plan where the table, the scratch memory or the status is.
func (p *Plan) Relocate(memory Memory, address uint64) {
	for _, pointer := range p.TablePointers {
		if pointer.Into == memory {
			p.Table[pointer.Param] = address + uint64(pointer.Offset)
		}
	}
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
	if p.Alignment == 0 || bytes&(p.Alignment-1) != 0 {
		return false
	}
	for _, pointer := range p.TablePointers {
		if pointer.Into == Memory(operand) {
			p.Table[pointer.Param] += uint64(bytes)
		}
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
