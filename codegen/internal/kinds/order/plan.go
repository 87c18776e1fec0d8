package order

import (
	"slices"
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// enoughBlocks fills a large GPU a few times over.
const enoughBlocks = 1056

// planner's loop runs over the rows.
type planner struct {
	kind.Iterator
	program *program
	plan    *kind.Plan
	layout  layout

	isGeneric                   bool
	readsColumns, writesColumns bool // neighbouring rows are nearer in memory than a row's own elements
	hasTooManyBlocks            bool

	now       values // of the launch that is being added
	functions map[functionKey]*kind.Function
	table     func() *kind.Table
}

// job is what some launches do with each row. They give the results from rank first on.
type job struct {
	n, first, results int
	repeats           int // how many neighbouring rows share the keys that are sorted for picks
	fromKept, toKept  bool
	kept              int // where that is in the scratch memory
}

func (p *program) newPlanner() *planner {
	pl := &planner{Iterator: kind.Iterator{Checked: p.Checked}, program: p, functions: map[functionKey]*kind.Function{}}
	pl.table = sync.OnceValue(pl.newTable)
	return pl
}

func (p *planner) PlanStage(plan *kind.Plan, s *kind.Stage) error {
	plan.Reset()
	ordering := p.program.Ordering
	whole := job{n: s.Core[0], first: s.FirstRank, results: 1, repeats: 1}
	if !ordering.IsSearch() {
		whole.results = s.Core[1]
	}
	isUnread := ordering == ir.Sort && (whole.first < 0 || whole.first+whole.results > whole.n) // but by empty slices
	if err := p.Start(s.Shape, s.Operands); err != nil || p.Count == 0 || whole.results == 0 || isUnread {
		return err
	}

	p.plan, p.isGeneric, p.hasTooManyBlocks = plan, s.Generic, false
	p.coalesce(s)
	if s.Divisible && p.rowsSharing(p.program.orderArgs) > 1 {
		return kind.ErrNoStrategy
	}
	p.layout = p.chooseLayout(s)
	if p.layout.Rank == 0 {
		plan.WriteTable(p.table())
	}
	plan.Alignment = 1
	plan.Work = float64(p.Count) * float64(whole.results+whole.n) * float64(p.Body.Weight+len(p.Args))

	switch {
	case p.program.picksFromRows() && !p.isGeneric && p.rowsSharing(p.program.keyArgs) > maxRepeats:
		p.planPicks(whole, p.rowsSharing(p.program.keyArgs))
	case ordering == ir.Sort:
		p.planRanks(whole)
	case ordering == ir.Partition:
		p.planPartition(whole, s.Core[2])
	case ordering == ir.Quantiles:
		p.planQuantiles(whole)
	default:
		p.planSearch(whole)
	}
	if p.hasTooManyBlocks {
		return kind.TooMany("rows")
	}
	return nil
}

// coalesce has the loop follow the keys through memory, or the results of a search.
func (p *planner) coalesce(s *kind.Stage) {
	lead, step := p.Lead, 0
	if !p.program.Ordering.IsSearch() {
		lead, step = p.largestKeys(s)
	}
	p.Coalesce(s.Shape, lead, &s.Guide.Layout)

	isColumns := func(arg, step int) bool {
		between := intmath.Abs(p.Loop.Stride(0, arg))
		return p.Count > 1 && 0 < between && between < intmath.Abs(step)
	}
	outputStep, _ := p.along(p.Lead)
	p.readsColumns, p.writesColumns = isColumns(lead, step), isColumns(p.Lead, outputStep)
}

// largestKeys returns the operand of the loop that most of the keys' bytes come from, and its stride along a row.
func (p *planner) largestKeys(s *kind.Stage) (lead, step int) {
	lead, largest := p.Lead, 0
	consider := func(operand int, o *kind.Operand) {
		bytes := o.Distinct() * o.DType.Size()
		if o.IsArray() && len(o.Along.Strides) > 0 && o.Along.Strides[0] != 0 && bytes > largest {
			lead, step, largest = operand, o.Along.Strides[0], bytes
		}
	}
	for _, arg := range p.program.keyArgs {
		consider(arg, &p.Operands[arg])
	}
	if largest == 0 {
		consider(len(p.Operands), &s.Guide)
	}
	return lead, step
}

// rowsSharing returns how many neighbouring iterations of the loop have the same elements of some arguments.
func (p *planner) rowsSharing(args []int) int {
	run := 1
	for axis, length := range p.Loop.Shape {
		if slices.ContainsFunc(args, func(arg int) bool { return p.Loop.Stride(axis, arg) != 0 }) {
			break
		}
		run *= length
	}
	return run
}

// planRanks is for a sort, of which only some ranks may be wanted.
func (p *planner) planRanks(j job) {
	// Keys of one or two bytes are sorted in no more passes than it takes to select among them.
	isFew := j.n > maxNetworkLength && j.results <= j.n/4 && p.program.keySize > 2
	switch {
	case p.suitsFilter(j):
		p.planFilter(j)
	case isFew && !p.isGeneric:
		p.planWindow(j)
	default:
		p.sort(p.newSorter(j))
	}
}

// sorter is a job, with the zeros that sorting it takes. A plan has all of those before its buffers.
type sorter struct {
	job
	counters, statuses int
}

func (p *planner) newSorter(j job) sorter {
	if j.n <= maxNetworkLength {
		return sorter{job: j}
	}
	return p.newRadixSorter(j)
}

func (p *planner) sort(s sorter) {
	if s.n <= maxNetworkLength {
		p.planNetwork(s.job)
	} else {
		p.planRadix(s)
	}
}

func (p *planner) takeZeros(bytes int) (offset int) {
	p.plan.ZeroScratch = true
	return p.plan.TakeScratch(bytes)
}

// bufferBytes returns the size of the device's KeyBuffer, for rows of some length.
func (p *planner) bufferBytes(n int) int { return p.Count * n * p.program.itemBytes(&p.layout) }

// itemBytes returns the size of a key with any position.
func (p *program) itemBytes(l *layout) int {
	if p.hasPositions {
		return p.keySize + l.indexBytes()
	}
	return p.keySize
}

// chunkLength cuts each of some rows into chunks for up to some blocks, which are a multiple of some keys.
func chunkLength(n, rows, blocks, multiple int) int {
	chunk := intmath.CeilDiv(n, max(blocks/rows, 1))
	return intmath.RoundUp(min(chunk, maxNarrow), multiple) // since a block counts in 32 bits
}
