package reduce

import (
	"embed"
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

//go:embed skeletons
var files embed.FS

// What the direct skeletons share, and what the tiled ones do.
var (
	directPieces = emit.NewSkeleton(files, "skeletons/common.cu.tmpl", "skeletons/direct.cu.tmpl")
	tiledPieces  = tile.Skeleton.With(files, "skeletons/common.cu.tmpl", "skeletons/tiled.cu.tmpl")
)

// There is one skeleton for each strategy.
var (
	streamingSkeleton     = directPieces.With(files, "skeletons/streaming.cu.tmpl")
	regResidentSkeleton   = directPieces.With(files, "skeletons/reg_resident.cu.tmpl")
	smemResidentSkeleton  = directPieces.With(files, "skeletons/smem_resident.cu.tmpl")
	splitSkeleton         = directPieces.With(files, "skeletons/split.cu.tmpl")
	acrossSkeleton        = directPieces.With(files, "skeletons/across.cu.tmpl")
	genericSkeleton       = directPieces.With(files, "skeletons/generic.cu.tmpl")
	genericSerialSkeleton = directPieces.With(files, "skeletons/generic_serial.cu.tmpl")
	reduceAtSkeleton      = directPieces.With(files, "skeletons/reduce_at.cu.tmpl")

	tiledCoresSkeleton    = tiledPieces.With(files, "skeletons/tiled_cores.cu.tmpl")
	tiledSplitSkeleton    = tiledPieces.With(files, "skeletons/tiled_split.cu.tmpl")
	tiledLookBackSkeleton = tiledPieces.With(files, "skeletons/tiled_look_back.cu.tmpl")
)

func (p *program) Source(chosen kind.Variant) (string, error) {
	planner := newPlanner(p)
	switch v := chosen.(type) {
	case directVariant:
		return planner.direct.tunedSource(v)
	case tiledVariant:
		return planner.tiled.source(v)
	}
	return planner.direct.genericSource()
}

// bodyData is what every skeleton sees of the body.
type bodyData struct {
	HasSteps, HasScans bool
	InOrder, FromLeft  bool
	Position           bool
	Finishes           bool

	masksFetches bool // the body also runs where a core has no element, and must read nothing there

	source *emit.Source
	body   emit.RowBody
}

// writeBody starts on the source of a variant.
func (p *program) writeBody(t traits, masksFetches bool) bodyData {
	s, source := p.schedule, p.NewSource()
	options := emit.RowOptions{Ascending: t.Ascending, Reciprocals: t.Reciprocals, MasksFetches: masksFetches}
	return bodyData{
		HasSteps: len(s.Steps) > 0, HasScans: s.HasScans,
		InOrder: s.Order == ir.InOrder, FromLeft: s.Order == ir.FromLeft,
		Position: s.Position, Finishes: s.Finish != nil,
		masksFetches: masksFetches,
		source:       source,
		body:         source.RowBody(s, options),
	}
}

// assemble puts the body in a skeleton, which sees some data.
func (b *bodyData) assemble(skeleton emit.Skeleton, data any) (string, error) {
	return b.source.Assemble(skeleton, b.body.Text, data)
}

// passData is what every skeleton sees of a pass.
type passData struct {
	Number        int    // from 1
	Title         string // says what it does
	Scans         []*emit.Step
	Reduce        *emit.Step // may be nil
	ReadsPosition bool
	Emits, IsLast bool

	loads []int // arguments
}

// describePasses takes whether items stay in registers, so that only the first pass to need one loads or scans it.
// Even then, the arrays that have a bit in reloaded are loaded by each.
func (p *program) describePasses(body emit.RowBody, regResident bool, reloaded uint64) (all []passData) {
	kept := map[any]bool{}
	isNew := func(what any) bool {
		wasKept := kept[what]
		kept[what] = regResident
		return !wasKept
	}
	position := p.Body.Core.Position
	for i, pass := range p.schedule.Passes {
		d := passData{
			Number: i + 1, Reduce: body.Steps[pass.Reduce], ReadsPosition: pass.Reads[position] && isNew(position),
			Emits: pass.Emit != nil, IsLast: i == len(p.schedule.Passes)-1,
		}
		for j, arg := range p.Body.Args {
			if arg.Array && pass.Reads[arg.Var] && (isNew(arg.Var) || reloaded>>j&1 != 0) {
				d.loads = append(d.loads, j)
			}
		}
		for _, scan := range pass.Scans {
			if isNew(scan) {
				d.Scans = append(d.Scans, body.Steps[scan])
			}
		}
		d.Title = d.title()
		all = append(all, d)
	}
	return all
}

func (d *passData) title() string {
	var jobs []string
	for _, scan := range d.Scans {
		jobs = append(jobs, "scans "+scan.Name)
	}
	if d.Reduce != nil {
		jobs = append(jobs, "reduces "+d.Reduce.Name)
	}
	if d.Emits {
		jobs = append(jobs, "stores the arrays")
	}
	return fmt.Sprintf("Pass %d %s.", d.Number, strings.Join(jobs, ", and "))
}

// pick returns some of a list.
func pick[T any](list []T, indices []int) (picked []T) {
	for _, i := range indices {
		picked = append(picked, list[i])
	}
	return picked
}
