package reduce

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

func (p *directPlanner) tunedSource(v directVariant) (string, error) {
	d := p.prog.newDirectData(v, p.params(v))
	d.WholeWarps = v.Scope >= kind.WarpScope
	switch {
	case v.isSmemResident():
		d.MaxSmemIters, d.BlocksPerSM = v.maxSmemIters(), p.prog.smemBlocksPerSM(&v)
		return d.assemble(smemResidentSkeleton, d)
	case v.Across:
		d.BlocksPerSM = v.acrossBlocksPerSM()
		return d.assemble(acrossSkeleton, d)
	case v.RegResident:
		return d.assemble(regResidentSkeleton, d)
	case v.Split:
		return d.assemble(splitSkeleton, d)
	}
	return d.assemble(streamingSkeleton, d)
}

func (p *directPlanner) genericSource() (string, error) {
	d := p.prog.newDirectData(p.prog.genericVariant(), p.generic.Params)
	d.IsGeneric, d.Table = true, p.table()
	if p.prog.isReduceAt() {
		indices, fault := p.prog.indices, p.prog.indexFault
		d.Segment = fmt.Sprintf("find_segment<%s, %d, %d>(table, group)", p.Args[indices].CType, indices, fault)
	}
	switch {
	case !d.IsShared():
		return d.assemble(genericSerialSkeleton, d)
	case p.prog.isReduceAt():
		return d.assemble(reduceAtSkeleton, d)
	}
	return d.assemble(genericSkeleton, d)
}

// directData is what the skeleton of a direct variant sees.
type directData struct {
	kind.Data
	bodyData
	directVariant
	Args       []directArg
	AcrossArgs []directArg // the outputs that are folded across the cores
	Passes     []directPass

	MaxGroup   int
	WholeWarps bool
	HasConfig  bool

	IsGeneric bool
	Segment   string // for ReduceAt, finds the group's

	MaxSmemIters int // for rows in shared memory
	BlocksPerSM  int // that must share its registers, for a skeleton that says so

	isHarmless bool // the body can neither fault nor run for ever, whatever it is given
}

func (p *program) newDirectData(v directVariant, params *kind.Params) *directData {
	isHarmless := !p.CanFault() && !p.schedule.HasLoops
	d := &directData{
		Data:          p.NewData(params, v.blockSize(), func(arg int) string { return v.Access[arg].String() }),
		bodyData:      p.writeBody(v.traits, isHarmless && p.fetches),
		directVariant: v,
		MaxGroup:      v.maxGroupThreads(),
		HasConfig:     v.needsConfig(),
		isHarmless:    isHarmless,
	}
	across := p.schedule.Across
	for i, described := range d.Data.Args {
		arg := directArg{ArgData: described, variant: &d.directVariant}
		if p.isAcross(i) {
			arg.Fold, across = d.body.Steps[across[0]], across[1:]
			d.AcrossArgs = append(d.AcrossArgs, arg)
		}
		d.Args = append(d.Args, arg)
	}
	for _, pass := range p.describePasses(d.body, v.RegResident, v.Reloaded) {
		d.Passes = append(d.Passes, directPass{d, pass, pick(d.Args, pass.loads)})
	}
	return d
}

// HasRows reports whether the kernel visits the elements at all. A body may need only their number.
func (d *directData) HasRows() bool { return len(d.Passes) > 0 }

// MaybeUnused starts the declaration of a row. A skeleton that finds the operands in several places uses few in each.
func (d *directData) MaybeUnused() string {
	if d.Across {
		return "[[maybe_unused]] "
	}
	return ""
}

// Stages counts the launches of a kernel whose cores are split.
func (d *directData) Stages() int { return 2 * len(d.Passes) }

// SmemArgs lists the arrays that are kept in shared memory.
func (d *directData) SmemArgs() []directArg {
	return slices.DeleteFunc(slices.Clone(d.Args), func(a directArg) bool { return !a.InSmem() })
}

// SpanFunction names the one that gives a thread its part of a core.
func (d *directData) SpanFunction() string {
	if d.InOrder && !d.HasScans {
		return "blocked_span"
	}
	return "striped_span"
}

// Bounds spells where a core's vectors begin and end. They begin before a core that is misaligned.
func (d *directData) Bounds() string {
	switch {
	case d.Segment != "":
		return "begin, end"
	case !d.Tail:
		return "0, n"
	}
	aligned := d.Args[slices.IndexFunc(d.Args, func(a directArg) bool { return a.Array && a.isAligned() })]
	address := fmt.Sprintf("u64(%s_data)", aligned.Stem)
	if aligned.Is("Reversed") {
		address = "~" + address
	}
	return fmt.Sprintf("-index_t(%s / sizeof(%s) %% VEC), n", address, aligned.CType)
}

// Compute spells the call that runs one of the body's functions on a fragment.
func (d *directData) Compute(function string) string {
	switch {
	case !d.isHarmless:
		return "compute_valid<" + function + ">(items, cores, span)"
	case d.masksFetches:
		return "compute_masked<" + function + ">(items, cores, span)"
	}
	return "compute_all<" + function + ">(items, cores)"
}

// StatusLayout spells the offset of a core's first status in a look-back, and the stride to its next.
func (d *directData) StatusLayout() string {
	if d.Columns {
		return "group.core, count"
	}
	return "group.core * look_back_nodes(chunks), 1"
}

// AxesAcross lists the divisors of the loop across the cores, if it needs any.
func (d *directData) AxesAcross() string { return divisors(0, int(d.Rank)) }

// AxesAlong is likewise for the loop along a core.
func (d *directData) AxesAlong() string {
	if !d.HasRows() {
		return ""
	}
	return divisors(int(d.Rank), int(d.CoreRank))
}

func divisors(first, rank int) string {
	if rank == 1 {
		return ""
	}
	return "{" + kind.Divisors(first, rank) + "}"
}

// PositionAlong spells the position's Strides, if the kernel needs them.
func (d *directData) PositionAlong() string {
	if !d.Position || d.Ascending {
		return ""
	}
	return alongStrides(strideNames("position_", int(d.Rank), int(d.CoreRank)))
}

// directPass is a pass, with the kernel that it is in.
type directPass struct {
	*directData
	passData
	Loads []directArg
}

// Stage is the launch that makes the pass, if cores are split.
func (p directPass) Stage() int { return 2 * (p.Number - 1) }

// TakesVectors reports whether the pass takes a vector at a time. Only a last one that just stores can.
func (p directPass) TakesVectors() bool {
	return p.ByVectors && p.Loads != nil && p.Reduce == nil && p.Scans == nil && !p.ReadsPosition
}
