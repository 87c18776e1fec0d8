package kind

import "github.com/gpuelem/gpuelem/codegen/internal/syntax"

// Temporary is scratch memory in which stages pass on arrays. It lasts until its call ends.
type Temporary struct {
	Bytes int
	For   syntax.Span // the text whose array it first holds
}

// FirstTemporary is the [Memory] of Temporaries[0]. Later ones count down from it.
const FirstTemporary = StatusMemory - 1

// AddTemporary adds one, and returns its [Memory].
func (p *Plan) AddTemporary(bytes int, at syntax.Span) Memory {
	p.Temporaries = append(p.Temporaries, Temporary{bytes, at})
	return FirstTemporary - Memory(len(p.Temporaries)-1)
}

// Placeholder returns the address that stands for a temporary's while stages are planned. It
// is aligned as the pool's blocks are, and is far from every real address and every other temporary.
func (m Memory) Placeholder() uint64 { return 1<<62 + uint64(FirstTemporary-m)<<44 }

// Append adds the steps of a stage's plan. Each of the stage's operands lies in some memory of p,
// and so does its scratch memory. Variants become what rename makes of them.
func (p *Plan) Append(stage *Plan, operands []Memory, scratch Memory, rename func(Variant) Variant) {
	tableStart := len(p.Table) + len(p.Table)%2 // which keeps its records aligned
	if len(stage.Table) > 0 {
		p.Table = append(append(p.Table, 0)[:tableStart], stage.Table...)
	}
	translate := func(pointer Pointer, words []uint64) Pointer {
		switch {
		case pointer.Into == TableMemory:
			pointer.Offset += 8 * tableStart
		case pointer.Into == ScratchMemory:
			pointer.Into = scratch
		case pointer.Into >= 0:
			pointer.Into = operands[pointer.Into]
			pointer.Offset = int(words[pointer.Param] - pointer.Into.Placeholder())
		}
		return pointer
	}
	for _, pointer := range stage.TablePointers {
		pointer = translate(pointer, stage.Table)
		pointer.Param += tableStart
		p.TablePointers = append(p.TablePointers, pointer)
	}
	for i := range stage.Steps {
		from := &stage.Steps[i]
		to := p.addStep(rename(from.Variant), from.Blocks, from.Threads)
		to.Params = append(to.Params, from.Params...)
		for _, pointer := range from.Pointers {
			to.Pointers = append(to.Pointers, translate(pointer, from.Params))
		}
		if i == 0 && stage.ZeroScratch {
			to.Zero, to.ZeroBytes = scratch, stage.Scratch
		}
	}
	if stage.Alignment == 0 && len(stage.Steps) > 0 {
		p.Alignment = 0
	} else if p.Alignment != 0 {
		p.Alignment = max(p.Alignment, stage.Alignment)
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
}

// StageSummary describes a stage for people.
type StageSummary struct {
	Kind          string
	Lines         []int // of the body
	Reads, Stores []string
	Steps         int // how many of the plan's it has, after those of the stages before it
}
