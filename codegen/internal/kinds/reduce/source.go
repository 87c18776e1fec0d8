package reduce

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

var (
	//go:embed core.cu.tmpl
	coreTemplate string
	//go:embed held.cu.tmpl
	heldTemplate string
	//go:embed tiled_core.cu.tmpl
	tiledTemplate string

	coreSkeleton  = emit.NewSkeleton(coreTemplate, heldTemplate)
	tiledSkeleton = emit.NewSkeleton(tiledTemplate, tile.Template)
)

func (p *program) Source(chosen kind.Variant) (string, error) {
	planner, skeleton := p.newPlanner(), coreSkeleton
	var d *coreData
	switch v := chosen.(type) {
	case variant:
		d = p.newCoreData(v, nil, planner.params(v))
	case tiledVariant:
		skeleton = tiledSkeleton
		d = p.newCoreData(v.settings(), &v.Variant, planner.tiledParams(v))
	default:
		settings := p.genericSettings()
		for i := range p.Args {
			settings.Access[i] = Strided
		}
		d = p.newCoreData(settings, nil, planner.generic.Params)
		d.IsGeneric = true
	}
	source := p.NewSource()
	body := source.RowBody(p.passes, emit.RowOptions{Ascending: d.Ascending, Reciprocals: d.Reciprocals})
	return source.Assemble(skeleton, body, d)
}

// settings returns what the tiled skeleton has in common with the other.
func (v *tiledVariant) settings() variant {
	return variant{
		Wide: v.Wide, Rank: v.Rank, CoreRank: v.CoreRank, Lanes: v.Vec, Cores: 1, Unroll: v.Unroll, Access: v.accesses(),
		Scope: v.Scope, Columns: v.Columns, Fixed: v.Fixed, Resident: v.WholeCores, Split: !v.WholeCores,
		Ascending: v.Ascending, Reciprocals: v.Reciprocals,
	}
}

// coreData is what the skeletons see.
type coreData struct {
	kind.Data
	settings
	tiling
	Args   []argData
	Passes []passData

	Indices, FirstIndexFault int // see reduction
	Shares                   int
	Stashes                  int // see stashesTogether

	IsGeneric, HasScans, Position   bool
	InOrder, FromLeft, HasLoops     bool
	Finishes, WaitsToFinish, Relays bool
}

type (
	settings = variant
	tiling   struct{ *tile.Variant }
)

// Threads picks between two that are embedded, and equal.
func (d *coreData) Threads() int { return d.Data.Threads }

type argData struct {
	tile.ArgData
	Next      string // the stride from one of a thread's cores to the next
	IsStashed bool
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

func (p *program) newCoreData(v variant, tiles *tile.Variant, params *kind.Params) *coreData {
	schedule, program := p.passes, p.Body
	d := &coreData{
		Data:     p.NewData(params, v.Threads(), func(arg int) string { return v.Access[arg].String() }),
		settings: v, tiling: tiling{cmp.Or(tiles, &tile.Variant{})},
		Indices: p.indices, FirstIndexFault: p.indexFault, Stashes: p.stashesTogether(&v), Relays: p.relays(),
		HasScans: schedule.HasScans, Position: schedule.Position, Finishes: schedule.Finish != nil,
		InOrder: schedule.Order == ir.InOrder, FromLeft: schedule.Order == ir.FromLeft, HasLoops: schedule.HasLoops,
	}
	for i, arg := range d.Data.Args {
		a := argData{ArgData: d.Describe(arg), Next: "0", IsStashed: v.Stashed>>i&1 != 0}
		if v.Cores > 1 && !a.Is("Repeat") {
			a.Next = a.Stem + "_stride0"
		}
		d.Args = append(d.Args, a)
	}
	if v.Scope != kind.ThreadScope {
		d.Shares = v.MostMembers()
	}
	d.WaitsToFinish = d.Shares > 0 && d.UpdatesNumbers()

	// What stays in registers is loaded or scanned only by the first pass that needs it.
	held := map[any]bool{}
	isNew := func(what any) bool {
		wasHeld := held[what]
		held[what] = v.Resident && tiles == nil
		return !wasHeld
	}
	number := func(step *passes.Step) string { return fmt.Sprint(slices.Index(schedule.Steps, step)) }
	for i, pass := range schedule.Passes {
		data := passData{coreData: d, Number: i + 1, Stage: 2 * i, Emits: pass.Emit != nil, IsLast: i == len(schedule.Passes)-1}
		for j, arg := range program.Args {
			if arg.Array && pass.Reads[arg.Var] && isNew(arg.Var) {
				data.Loads = append(data.Loads, d.Args[j])
			}
		}
		data.Numbers = pass.Reads[program.Core.Position] && isNew(program.Core.Position)
		for _, scan := range pass.Scans {
			if isNew(scan) {
				data.Scans = append(data.Scans, number(scan))
			}
		}
		if pass.Reduce != nil {
			data.Reduce, data.Starts = number(pass.Reduce), pass.Reduce.Start != nil
		}
		d.Passes = append(d.Passes, data)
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

// AxesAcross lists the divisors of the loop over the cores, and AxesAlong those of the loop along one.
func (d *coreData) AxesAcross() string { return kind.Divisors(0, int(d.Rank)) }
func (d *coreData) AxesAlong() string  { return kind.Divisors(int(d.Rank), int(d.CoreRank)) }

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
	return fmt.Sprintf("Strides<%d>{%s, {%s}}", rank, axes, emit.Numbered(stem+"_stride%d", first, rank))
}
