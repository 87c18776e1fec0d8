package kind

import "github.com/gpuelem/gpuelem/codegen/internal/syntax"

// Temporary is scratch memory in which stages pass on arrays. It lasts until its call ends.
type Temporary struct {
	Bytes int
	For   syntax.Span // the text whose array it first holds
}

// FirstTemporary is the [Memory] of Temporaries[0]. Later ones count down from it.
const FirstTemporary = StatusMemory - 1

// MaxTemporaryBytes is more than any device has, and is how far apart placeholders are.
const MaxTemporaryBytes = 1 << 44

// Temporary returns the index of m in a plan's Temporaries. It is negative for other memory.
func (m Memory) Temporary() int { return int(FirstTemporary - m) }

// AddTemporary adds one, and returns its [Memory].
func (p *Plan) AddTemporary(bytes int, at syntax.Span) Memory {
	p.Temporaries = append(p.Temporaries, Temporary{bytes, at})
	return FirstTemporary - Memory(len(p.Temporaries)-1)
}

// Placeholder returns the address that stands for a temporary's while stages are planned. It
// is aligned as the pool's blocks are, and is far from every real address and every other temporary.
func (m Memory) Placeholder() uint64 { return 1<<62 + uint64(m.Temporary())*MaxTemporaryBytes }

// RelocateTemporaries tells the plan where each of its temporaries is.
func (p *Plan) RelocateTemporaries(addresses []uint64) {
	relocate := func(words []uint64, pointers []Pointer) {
		for _, pointer := range pointers {
			if i := pointer.Into.Temporary(); i >= 0 {
				words[pointer.Param] = addresses[i] + uint64(pointer.Offset)
			}
		}
	}
	relocate(p.Table, p.TablePointers)
	for i := range p.Steps {
		relocate(p.Steps[i].Params, p.Steps[i].Pointers)
	}
}

// Append adds the steps of a stage's plan. Each of the stage's operands lies in some memory of p,
// and so does its scratch memory. Variants become what rename makes of them.
func (p *Plan) Append(stage *Plan, operands []Memory, scratch Memory, rename func(Variant) Variant) {
	first := len(p.Steps)
	p.extend(stage, func(pointer Pointer, words []uint64) Pointer {
		switch {
		case pointer.Into == ScratchMemory:
			pointer.Into = scratch
		case pointer.Into >= 0:
			pointer.Into = operands[pointer.Into]
			pointer.Offset = int(words[pointer.Param] - pointer.Into.Placeholder())
		}
		return pointer
	})
	for i := first; i < len(p.Steps); i++ {
		p.Steps[i].Variant = rename(p.Steps[i].Variant)
	}
	if stage.ZeroScratch && len(stage.Steps) > 0 {
		p.Steps[first].Zero, p.Steps[first].ZeroBytes = scratch, stage.ZeroBytes()
	}
	if stage.Alignment == 0 && len(stage.Steps) > 0 {
		p.Alignment = 0
	} else if p.Alignment != 0 {
		p.Alignment = max(p.Alignment, stage.Alignment)
	}
}

// Join adds the steps of the next part of the same call, and takes that part's temporaries.
func (p *Plan) Join(part *Plan) {
	p.extend(part, func(pointer Pointer, _ []uint64) Pointer { return pointer })
	p.Temporaries = append(p.Temporaries, part.Temporaries[len(p.Temporaries):]...)
}

// extend adds another plan's table and steps. translate is given each pointer, with the words that it is one of.
func (p *Plan) extend(other *Plan, translate func(pointer Pointer, words []uint64) Pointer) {
	tableStart := len(p.Table) + len(p.Table)%2 // which keeps its records aligned
	if len(other.Table) > 0 {
		p.Table = append(p.Table, 0)[:tableStart]
		p.Table = append(p.Table, other.Table...)
	}
	move := func(pointer Pointer, words []uint64) Pointer {
		if pointer.Into == TableMemory {
			pointer.Offset += 8 * tableStart
		}
		return translate(pointer, words)
	}
	for _, pointer := range other.TablePointers {
		pointer = move(pointer, other.Table)
		pointer.Param += tableStart
		p.TablePointers = append(p.TablePointers, pointer)
	}
	for i := range other.Steps {
		from := &other.Steps[i]
		to := p.addStep(from.Variant, from.Blocks, from.Threads)
		to.Zero, to.ZeroBytes = from.Zero, from.ZeroBytes
		to.Params = append(to.Params, from.Params...)
		for _, pointer := range from.Pointers {
			to.Pointers = append(to.Pointers, move(pointer, from.Params))
		}
	}
}

// Rest is what remains of a call after a plan's steps.
type Rest struct {
	// If Waits is set, it depends on the bool that the steps leave at the start of the temporary Flag.
	Waits bool
	Flag  Memory
	At    syntax.Span // the loop or the if
	// Plan replaces the plan's steps, table and Rest with the next ones. It keeps the
	// temporaries, and may add more.
	Plan func(flag bool) error
	// Again, which may follow Plan, plans the same part once more. The call has become generic
	// meanwhile, since there is no code for some variant. No step of the part has run.
	Again func() error
	// Skip is Plan for a dry run of a Rest that does not wait. From there on, each loop ends with
	// its present iteration. If it is nil, a dry run ends in the loop.
	Skip func() error
}

// StageSummary describes a stage for people.
type StageSummary struct {
	Kind          string
	Lines         []int // of the body
	Reads, Stores []string
	Steps         int // how many of the plan's it has, after those of the stages before it
}
