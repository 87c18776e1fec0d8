package reduce

import (
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

func (p *program) Source(chosen kind.Variant) (string, error) {
	planner, source := newPlanner(p), p.NewSource()
	switch v := chosen.(type) {
	case directVariant:
		body := p.rowBody(source, v.traits)
		return source.Assemble(directSkeleton, body.Text, p.newDirectData(v, body, planner.direct.params(v)))
	case tiledVariant:
		body := p.rowBody(source, v.traits)
		return source.Assemble(tiledSkeleton, body.Text, p.newTiledData(v, body, planner.tiled.params(v)))
	}
	body := p.rowBody(source, traits{})
	data := p.newDirectData(p.genericVariant(), body, planner.direct.generic.Params)
	data.IsGeneric = true
	data.Table = planner.direct.table
	return source.Assemble(directSkeleton, body.Text, data)
}

func (p *program) rowBody(source *emit.Source, t traits) emit.RowBody {
	return source.RowBody(p.schedule, emit.RowOptions{Ascending: t.Ascending, Reciprocals: t.Reciprocals})
}

// bodyData is what every skeleton sees of the body.
type bodyData struct {
	HasScans, HasLoops bool
	InOrder, FromLeft  bool
	Position           bool
	Finishes           bool
}

func (p *program) bodyData() bodyData {
	s := p.schedule
	return bodyData{
		HasScans: s.HasScans, HasLoops: s.HasLoops, InOrder: s.Order == ir.InOrder, FromLeft: s.Order == ir.FromLeft,
		Position: s.Position, Finishes: s.Finish != nil,
	}
}

// sharedBy returns how many threads a group and those beside it may have, or 0 if each works alone.
func (t *traits) sharedBy(blockSize int) int {
	if t.Scope == kind.ThreadScope {
		return 0
	}
	return t.Scope.MaxThreads(blockSize)
}

// passData is a pass, with its steps as C has them.
type passData struct {
	Number, Stage int
	Scans         []*emit.Step
	Reduce        *emit.Step

	Numbers, Starts, Emits, IsLast bool

	loads []int // arguments
}

// describePasses takes whether elements stay in registers, so that only the first pass to need one loads or scans it.
func (p *program) describePasses(body emit.RowBody, regResident bool) (all []passData) {
	kept := map[any]bool{}
	isNew := func(what any) bool {
		wasKept := kept[what]
		kept[what] = regResident
		return !wasKept
	}
	for i, pass := range p.schedule.Passes {
		d := passData{Number: i + 1, Stage: 2 * i, Emits: pass.Emit != nil, IsLast: i == len(p.schedule.Passes)-1}
		for j, arg := range p.Body.Args {
			if arg.Array && pass.Reads[arg.Var] && isNew(arg.Var) {
				d.loads = append(d.loads, j)
			}
		}
		d.Numbers = pass.Reads[p.Body.Core.Position] && isNew(p.Body.Core.Position)
		for _, scan := range pass.Scans {
			if isNew(scan) {
				d.Scans = append(d.Scans, body.Steps[scan])
			}
		}
		if pass.Reduce != nil {
			d.Reduce, d.Starts = body.Steps[pass.Reduce], pass.Reduce.Start != nil
		}
		all = append(all, d)
	}
	return all
}

// pick returns some of a list.
func pick[T any](list []T, indices []int) (picked []T) {
	for _, i := range indices {
		picked = append(picked, list[i])
	}
	return picked
}
