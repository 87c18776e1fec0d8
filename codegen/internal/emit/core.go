package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
)

// coreData is what core.cu.tmpl sees.
type coreData struct {
	skeletonData
	Passes  []passData
	Indices int // see ir.Core
	Shares  int
	Stashes int // see plan.Variant.StashesTogether

	IsGeneric, HasScans, Position   bool
	InOrder, FromLeft, HasLoops     bool
	Finishes, WaitsToFinish, Relays bool
}

// passData has the numbers of steps as text, so that "" is none.
type passData struct {
	*coreData
	Number, Stage int
	Loads         []argData
	Scans         []string
	Reduce        string

	Numbers, Starts, Emits, IsLast bool
}

func newCoreData(program *ir.Program, kernel *plan.Kernel, variant plan.Variant, names *names) *coreData {
	schedule, isGeneric := kernel.Passes, variant.Generic()
	if isGeneric {
		variant = kernel.GenericCore()
		for i := range program.Args {
			variant.Access[i] = plan.Strided
		}
	}
	d := &coreData{
		skeletonData: newSkeletonData(program, kernel, variant, names), IsGeneric: isGeneric, Indices: kernel.Indices,
		HasScans: schedule.HasScans, Position: schedule.Position, Finishes: schedule.Finish != nil,
		InOrder: schedule.Order == ir.InOrder, FromLeft: schedule.Order == ir.FromLeft, HasLoops: schedule.HasLoops,
	}
	if variant.Sharing != plan.Alone {
		d.Shares = variant.MostMembers()
	}
	d.Relays, d.Stashes = kernel.Relays(), variant.StashesTogether(kernel)
	d.WaitsToFinish = d.Shares > 0 && d.UpdatesNumbers()

	// What stays in registers is loaded or scanned only by the first pass that needs it.
	held := map[any]bool{}
	isNew := func(what any) bool {
		wasHeld := held[what]
		held[what] = variant.Resident && !variant.Tiled()
		return !wasHeld
	}
	number := func(step *passes.Step) string { return fmt.Sprint(slices.Index(schedule.Steps, step)) }
	for i, pass := range schedule.Passes {
		p := passData{coreData: d, Number: i + 1, Stage: 2 * i, Emits: pass.Emit != nil, IsLast: i == len(schedule.Passes)-1}
		for j, arg := range program.Args {
			if arg.Array && pass.Reads[arg.Var] && isNew(arg.Var) {
				p.Loads = append(p.Loads, d.Args[j])
			}
		}
		p.Numbers = pass.Reads[program.Core.Position] && isNew(program.Core.Position)
		for _, scan := range pass.Scans {
			if isNew(scan) {
				p.Scans = append(p.Scans, number(scan))
			}
		}
		if pass.Reduce != nil {
			p.Reduce, p.Starts = number(pass.Reduce), pass.Reduce.Start != nil
		}
		d.Passes = append(d.Passes, p)
	}
	return d
}

// TakesVectors reports whether the pass goes through a tile a vector at a time. Only a last one that just stores can.
func (p passData) TakesVectors() bool {
	return p.ByVectors && p.Loads != nil && p.Reduce == "" && p.Scans == nil && !p.Numbers
}

// Begin spells where a core's first vector starts, which is before the core if that is misaligned.
func (d *coreData) Begin() string {
	if !d.Tail {
		return "0"
	}
	aligned := slices.IndexFunc(d.Args, func(a argData) bool { return a.Array && a.Is("Flat") })
	return fmt.Sprintf("-index_t(u64(%s_data) / sizeof(%s) %% LANES)", d.Args[aligned].Stem, d.Args[aligned].CType)
}

// AxesAlong lists the divisors of the loop along a core.
func (d *coreData) AxesAlong() string { return axes(int(d.Rank), int(d.CoreRank)) }

func axes(first, rank int) string {
	return numbered("{size%d, magic%[1]d, shift%[1]d}", first, rank-1)
}

// Across spells an operand's Strides over the cores.
func (d *coreData) Across(stem string) string { return strides(stem, "across", 0, int(d.Rank)) }

// Along spells its Strides along one, the first of which is 1 if it is loaded in vectors that way.
func (d *coreData) Along(stem string, inVectors bool) string {
	text := strides(stem, "along", int(d.Rank), int(d.CoreRank))
	if inVectors && d.Lanes > 1 {
		return strings.Replace(text, fmt.Sprint("{", stem, "_stride", d.Rank), "{1", 1)
	}
	return text
}

func strides(stem, axes string, first, rank int) string {
	if rank == 1 {
		axes = "nullptr"
	}
	return fmt.Sprintf("Strides<%d>{%s, {%s}}", rank, axes, numbered(stem+"_stride%d", first, rank))
}

func numbered(format string, first, count int) string {
	var items []string
	for i := range count {
		items = append(items, fmt.Sprintf(format, first+i))
	}
	return strings.Join(items, ", ")
}
