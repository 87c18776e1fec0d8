package order

import (
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// values has those of a launch's parameters. Each kernel takes the ones that ownParams lists.
type values struct {
	job
	counters, statuses, selections int // in the scratch memory
	pass                           int
	chunk, chunks                  int

	log2Length int // of a network's rows
	odd        int
	even       buffer
	targets    int

	// For a filter.
	round, length, k    int
	log2Group, log2Kept int
	from, to            int
	fromEnd             bool

	run, levels int // of a search
}

// buffer is some memory that a stage may overwrite. It is in an output, or else in the scratch memory.
type buffer struct {
	isOutput bool
	arg      int
	address  int // in the scratch memory, an offset
}

// functionKey tells apart a variant's functions that differ only in what a parameter points into.
type functionKey struct {
	variant
	even kind.Memory
}

// launch adds a step, with the values that are in p.now.
func (p *planner) launch(v variant, blocks int) {
	v.layout, v.FromKept, v.ToKept = p.layout, p.now.fromKept, p.now.toKept
	if v.Kernel == histogram || v.Kernel == selection {
		v.ToKept = false // which would only be one more source
	}

	key := functionKey{v, kind.ScratchMemory}
	if p.now.even.isOutput {
		key.even = kind.Memory(p.now.even.arg)
	}
	if p.functions[key] == nil {
		p.functions[key] = &kind.Function{Variant: v, Params: p.params(key)}
	}
	p.hasTooManyBlocks = p.hasTooManyBlocks || blocks > gpu.MaxBlocks
	p.plan.Launch(p.functions[key], blocks, p.program.threads(v))
}

// paramList adds parameters that read the planner's fields.
type paramList struct{ kind.Params }

func (ps *paramList) number(declaration string, field *int) {
	ps.Int(declaration, func() int { return *field })
}

func (ps *paramList) flag(name string, field *bool) {
	ps.Int("u32 "+name, func() int {
		if *field {
			return 1
		}
		return 0
	})
}

func (ps *paramList) scratch(declaration string, offset *int) {
	ps.PointerAt(declaration, kind.ScratchMemory, func() int { return *offset })
}

func (p *planner) params(key functionKey) *kind.Params {
	ps, now := &paramList{}, &p.now
	ps.NewLine()
	if key.Kernel != search {
		ps.number("index_t rows", &p.Count)
	}
	ps.number("index_t n", &now.n)
	ps.number("index_t first", &now.first)
	if key.Kernel != histogram && key.Kernel != search && (key.Kernel != selection || p.program.Pick.Body == nil) {
		ps.number("index_t results", &now.results)
	}
	if key.Columns && key.Kernel.readsColumnsTogether() {
		ps.flag("reads_columns", &p.readsColumns)
	}
	if key.Columns && key.Kernel.writesColumnsTogether() {
		ps.flag("writes_columns", &p.writesColumns)
	}
	if p.program.picksFromRows() {
		ps.number("index_t repeats", &now.repeats)
	}
	if key.FromKept || key.ToKept {
		ps.scratch("char* kept", &now.kept)
	}

	ps.NewLine()
	p.ownParams(ps, key)
	ps.NewLine()
	p.argParams(&ps.Params, &key.layout)
	p.AddStatus(&ps.Params)
	return &ps.Params
}

func (p *planner) ownParams(ps *paramList, key functionKey) {
	now := &p.now
	switch key.Kernel {
	case network, transpose:
		ps.number("u32 log2_length", &now.log2Length)
	case histogram:
		ps.scratch("char* counters", &now.counters)
		ps.number("index_t chunk", &now.chunk)
	case pass:
		ps.scratch("char* counters", &now.counters)
		ps.scratch("index_t* statuses", &now.statuses)
		ps.scratch("char* odd", &now.odd)
		ps.PointerAt("char* even", key.even, func() int { return now.even.address })
		ps.number("u32 pass", &now.pass)
	case filter:
		ps.scratch("const char* from", &now.from)
		ps.scratch("char* to", &now.to)
		ps.number("u32 round", &now.round)
		ps.number("u32 length", &now.length)
		ps.number("u32 chunk", &now.chunk)
		ps.number("u32 chunks", &now.chunks)
		ps.NewLine()
		ps.number("u32 k", &now.k)
		ps.flag("from_end", &now.fromEnd)
		ps.number("u32 log2_group", &now.log2Group)
		ps.number("u32 log2_kept", &now.log2Kept)
	case selection:
		ps.scratch("char* counters", &now.counters)
		ps.scratch("char* selections", &now.selections)
		ps.number("u32 targets", &now.targets)
		ps.number("index_t chunk", &now.chunk)
		ps.number("u32 chunks", &now.chunks)
		ps.number("u32 pass", &now.pass)
	case partition:
		ps.scratch("char* counters", &now.counters)
		ps.scratch("index_t* statuses", &now.statuses)
		ps.scratch("const char* selections", &now.selections)
		ps.number("u32 targets", &now.targets)
	case search:
		ps.number("index_t run", &now.run)
		ps.number("index_t chunk", &now.chunk)
		ps.number("u32 levels", &now.levels)
	}
}

func (p *planner) argParams(ps *kind.Params, l *layout) {
	if l.Rank == 0 {
		ps.Pointer("const Table* table", kind.TableMemory)
		return
	}
	for axis := range int(l.Rank) - 1 {
		ps.Divisor(axis, l.Wide, func() int { return p.Loop.Shape[axis] })
	}
	for i, arg := range p.Args {
		how := kind.ArgParams{Scalar: l.Access[i] == scalar, Strides: int(l.Rank)}
		how.Stride = func(axis int) int { return p.Loop.Stride(axis, i) }
		p.AddArg(ps, i, how)
		if l.Access[i] == strided {
			ps.Int("offset_t "+arg.Stem+"_step", p.stepOf(i))
		}
	}
}

func (p *planner) stepOf(arg int) func() int {
	return func() int {
		step, _ := p.along(arg)
		return step
	}
}

func (p *planner) newTable() *kind.Table {
	t := kind.NewTable("Table")
	t.Array("TableArg", "args", len(p.Args), func(arg *kind.Record, i int) {
		p.AddOperand(arg, "operand", i)
		arg.OffsetCalc("across", func(o *kind.OffsetCalc) { o.AddLoop(&p.Loop, i) })
		arg.Int("i64 step", p.stepOf(i))
	})
	return t
}
