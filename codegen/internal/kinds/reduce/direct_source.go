package reduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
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

// directArg is an argument, as a direct variant reaches it.
type directArg struct {
	kind.ArgData
	Fold    *emit.Step // set if it is folded across the cores
	variant *directVariant
}

// InSmem reports whether it is kept in shared memory between passes.
func (a directArg) InSmem() bool { return a.variant.keepsInSmem(a.Number) }

// IsPrefetched reports whether the part of it that a later core has is prefetched.
func (a directArg) IsPrefetched() bool { return a.variant.Prefetched>>a.Number&1 != 0 }

// IsHeld reports whether it is loaded once for all of a group's cores.
func (a directArg) IsHeld() bool { return a.variant.Held>>a.Number&1 != 0 }

// isAligned reports whether it moves in aligned vectors.
func (a directArg) isAligned() bool { return a.Is("Flat") || a.Is("Reversed") }

// Next spells the stride from one of a thread's cores to the next, or is empty if that is 0.
func (a directArg) Next() string {
	switch v := a.variant; {
	case v.Cores == 1 || a.Is("Repeat"):
		return ""
	case v.Windows:
		return fmt.Sprint("spread * ", a.Stem, "_stride", v.SpreadAxis)
	}
	return a.Stem + "_stride0"
}

// OfCore spells its value in the thread's core c, given that it has no core dimension.
func (a directArg) OfCore() string {
	next := a.Next()
	switch {
	case a.IsCoordinate && next != "":
		return a.Stem + "_value + c * " + next
	case a.Is("Scalar"):
		return a.Stem + "_value"
	case next != "":
		return a.Stem + "_data[c * " + next + "]"
	}
	return "*" + a.Stem + "_data"
}

// LoadFunction names the one that loads it into a fragment.
func (a directArg) LoadFunction() string {
	switch a.variant.Access[a.Number] {
	case Flat:
		return "load_flat"
	case Reversed:
		return "load_flat</*REVERSED=*/true>"
	case Shifted:
		return "load_shifted"
	default:
		return "load_strided"
	}
}

// StoreFunction names the one that stores it from a fragment.
func (a directArg) StoreFunction() string {
	switch a.variant.Access[a.Number] {
	case Flat:
		return "store_flat"
	case Reversed:
		return "store_flat</*REVERSED=*/true>"
	default:
		return "store_strided"
	}
}

// CoreOffset spells that of its first element in the thread's first core.
func (a directArg) CoreOffset() string { return a.OffsetOf("group.core") }

// OffsetOf is likewise for another thread's.
func (a directArg) OffsetOf(core string) string {
	if a.variant.Windows {
		core += " / CORES"
	}
	return "offset_of(" + core + ", " + axesAndStrides("across", strideNames(a.Stem, 0, int(a.variant.Rank))) + ")"
}

// Along spells its Strides along a core.
func (a directArg) Along() string {
	names := strideNames(a.Stem, int(a.variant.Rank), int(a.variant.CoreRank))
	switch {
	case a.Is("Reversed"):
		names[0] = "-1"
	case a.variant.hasUnitStride(a.Number):
		names[0] = "1"
	}
	return alongStrides(names)
}

func strideNames(stem string, first, count int) []string {
	return strings.Split(emit.Numbered(stem+"_stride%d", first, count), ", ")
}

// alongStrides spells the device's Strides.
func alongStrides(names []string) string {
	return fmt.Sprintf("Strides<%d>{%s}", len(names), axesAndStrides("along", names))
}

// axesAndStrides takes the name of a loop's divisors. A loop of one axis has none.
func axesAndStrides(axes string, strides []string) string {
	if len(strides) == 1 {
		axes = "nullptr"
	}
	return axes + ", {" + strings.Join(strides, ", ") + "}"
}
