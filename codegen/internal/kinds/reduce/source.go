package reduce

import (
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
)

func (p *program) Source(chosen kind.Variant) (string, error) {
	planner := newPlanner(p)
	switch v := chosen.(type) {
	case directVariant:
		return p.assemble(directSkeleton, v.traits, p.newDirectData(v, planner.direct.params(v)))
	case tiledVariant:
		return p.assemble(tiledSkeleton, v.traits, p.newTiledData(v, planner.tiled.params(v)))
	}
	data := p.newDirectData(p.genericVariant(), planner.direct.generic.Params)
	data.IsGeneric = true
	data.Table = planner.direct.table
	return p.assemble(directSkeleton, data.traits, data)
}

func (p *program) assemble(skeleton emit.Skeleton, t traits, data any) (string, error) {
	source := p.NewSource()
	body := source.RowBody(p.schedule, emit.RowOptions{Ascending: t.Ascending, Reciprocals: t.Reciprocals})
	return source.Assemble(skeleton, body, data)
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

// passData is a pass, with the numbers of its steps as text, so that "" is none.
type passData struct {
	Number, Stage int
	Scans         []string
	Reduce        string

	Numbers, Starts, Emits, IsLast bool

	loads []int // arguments
}

// describePasses takes whether elements stay in registers, so that only the first pass to need one loads or scans it.
func (p *program) describePasses(regResident bool) (all []passData) {
	kept := map[any]bool{}
	isNew := func(what any) bool {
		wasKept := kept[what]
		kept[what] = regResident
		return !wasKept
	}
	number := func(step *passes.Step) string { return fmt.Sprint(slices.Index(p.schedule.Steps, step)) }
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
				d.Scans = append(d.Scans, number(scan))
			}
		}
		if pass.Reduce != nil {
			d.Reduce, d.Starts = number(pass.Reduce), pass.Reduce.Start != nil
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
