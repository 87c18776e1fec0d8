package plan

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// cores is the state of planning a kernel that has a core dimension. Launch.loop runs over
// the cores, and along over the elements of one. Both have one more operand than the
// kernel: the position, which is an offset with no memory behind it.
type cores struct {
	along    layout.Loop
	n        int // elements in a core
	slots    int // and the most that its vectors cover
	anchor   int // the array that those are aligned in, if a core may start inside one
	lead     int // the array that has the most bytes
	strides  []int
	position [2]layout.Layout // the position's, over the cores and along one

	team          team
	turns, chunks int // tiles that a team takes, and teams that share a core

	// For a tiled variant.
	whole layout.Loop // both loops as one
	sweep sweep
}

// PlanCore plans a call over cores that have the shape core, and are arranged in the shape
// kept. For ReduceAt, the indices run along the given axis of kept.
func (l *Launch) PlanCore(k *Kernel, kept, core []int, operands []Operand, indexed int, generic bool) error {
	l.reset()
	if l.count, l.n = layout.Size(kept), layout.Size(core); l.count == 0 {
		return nil
	}
	l.coalesce(k, kept, core, operands, indexed)

	runs, v := 1, &l.Variant
	if k.Indices > 0 {
		runs = kept[indexed]
	}
	if generic || k.Indices > 0 || l.n == 0 || max(len(l.loop.Shape), len(l.along.Shape)) > maxRank ||
		(len(l.loop.Shape)+len(l.along.Shape))*len(operands) > maxStrides {
		settings := k.GenericCore()
		v = &settings
		l.arrange(k, v, ceilDivide(l.n, runs))
		l.fillCoreTable(k, v, operands, runs)
	} else {
		if l.chooseCore(k, operands); l.count*l.n >= leastTiled && l.coresNeedTiles(k) && l.tileCores(k, operands) {
			l.planBoxes(k, operands)
		} else {
			l.fillCoreParams(k, operands)
		}
	}
	if !v.Tiled() {
		l.Threads, l.Blocks, l.Params[2] = v.Threads(), l.groups(v, l.team)*l.chunks, l.team.word(0)
		if l.chunks > 1 && v.Stashed != 0 {
			l.addLinks(k)
		} else if l.chunks > 1 {
			l.addStages(k, v)
		}
	}
	if l.Blocks > maxBlocks {
		return tooMany("cores")
	}
	return nil
}

// coalesce makes the two loops, each in the order of the largest operand's memory.
func (l *Launch) coalesce(k *Kernel, kept, core []int, operands []Operand, indexed int) {
	largest, most, mostOfArrays := 0, -1, -1
	for i, o := range operands {
		size := k.Args[i].Size * distinct(o.Layout) * distinct(o.Along)
		if o.Scalar {
			size = 0
		}
		if size > most {
			largest, most = i, size
		}
		if size > mostOfArrays && k.Args[i].Array {
			l.lead, mostOfArrays = i, size
		}
	}
	if l.n == 0 {
		core = nil
	}

	// Where the order of the elements matters, the position leads, which keeps it.
	position, lead, ordered := len(operands), l.lead, k.Passes.HasScans || k.Passes.Order != ir.AnyOrder || k.Indices > 0
	l.strides = slices.Grow(l.strides[:0], len(kept)+len(core))[:len(kept)+len(core)]
	clear(l.strides)
	l.position = [2]layout.Layout{{Shape: kept, Strides: l.strides[:len(kept)]}, {Shape: core, Strides: l.strides[len(kept):]}}
	if k.Indices > 0 {
		l.strides[indexed], largest = 1, k.Lead // since the arrays do not move along that axis
	}
	for axis, step := len(core)-1, 1; axis >= 0 && (ordered || k.Passes.Position); axis-- {
		l.strides[len(kept)+axis], step = step, step*core[axis]
	}
	if ordered {
		lead = position
	}

	for _, o := range operands {
		l.layouts = append(l.layouts, o.Layout)
	}
	l.layouts = append(l.layouts, &l.position[0])
	l.loop.Coalesce(kept, l.layouts, largest)
	for i, o := range operands {
		l.layouts[i] = o.Along
	}
	l.layouts[position] = &l.position[1]
	l.along.Coalesce(core, l.layouts, lead)
	for i, o := range operands {
		l.addresses = append(l.addresses, o.Base+uint64((l.loop.Offsets[i]+l.along.Offsets[i])*k.Args[i].Size))
	}
}

// distinct counts a layout's elements, without those that repeat.
func distinct(l *layout.Layout) int {
	n := 1
	for axis, size := range l.Shape {
		if l.Strides[axis] != 0 {
			n *= size
		}
	}
	return n
}

// groups returns how many blocks it takes to give each core one team.
func (l *Launch) groups(v *Variant, t team) int {
	return ceilDivide(l.count/int(v.Cores), v.Threads()/(t.inner*t.size)*t.width)
}

// joiners returns the team that joins the totals of a core's chunks.
func (l *Launch) joiners(v *Variant) team {
	joiners := team{size: min(powerOfTwo(ceilDivide(l.chunks, 8)), v.MostMembers()), inner: 1}
	for joiners.size > 1 && l.count*joiners.size > Threads*enoughScanBlocks*2 { // more would only add to the fixed cost
		joiners.size /= 2
	}
	if v.Columns {
		joiners.inner = min(warpSize, v.MostMembers()/joiners.size)
	} else if !v.Tiled() {
		joiners.size = max(joiners.size, warpSize)
	}
	joiners.width = joiners.inner
	return joiners
}

// linksFor is the device helper links_for.
func linksFor(chunks int) int { return chunks + chunks/(leastChainTeam-1) }

func (l *Launch) takeScratch(bytes int) { l.Scratch += (bytes + 15) &^ 15 }

// addStages lists the launches for cores that are split into chunks. Stage 2p makes pass p,
// and stage 2p+1 joins its chunks' totals.
func (l *Launch) addStages(k *Kernel, v *Variant) {
	joiners, take := l.joiners(v), l.takeScratch
	if l.Clear = k.Passes.HasScans; l.Clear {
		take(4 * 2 * len(k.Passes.Passes))
	}
	for p, pass := range k.Passes.Passes {
		l.Stages = append(l.Stages, Stage{l.Blocks, l.team.word(2 * p)})
		if pass.Reduce != nil {
			take(l.chunks * l.count * pass.Reduce.Bytes)
		}
		if pass.Reduce != nil || k.Passes.Finish != nil {
			l.Stages = append(l.Stages, Stage{l.groups(v, joiners), joiners.word(2*p + 1)})
		}
		for _, scan := range pass.Scans {
			take(linksFor(l.chunks) * l.count * 2 * scan.Bytes)
		}
	}
}

func (l *Launch) fillCoreParams(k *Kernel, operands []Operand) {
	l.Variant.EachCoreParam(k, func(kind ParamKind, arg, axis int) {
		loop := &l.loop
		if rank := len(loop.Shape); axis >= rank {
			loop, axis = &l.along, axis-rank
		}
		var word uint64
		switch kind {
		case Length:
			word = uint64(l.n)
		case Turns:
			word = uint64(l.turns)
		case Chunks:
			word = uint64(l.chunks)
		case Groups:
			word = uint64(l.groups(&l.Variant, l.team))
		case Ahead:
			word = uint64(l.ahead(k))
		case First:
			word = uint64(l.along.Offsets[arg])
		default:
			word = l.param(loop, operands, kind, arg, axis)
		}
		l.Params = append(l.Params, word)
	})
}

// fillCoreTable lays out the Table of core.cu.tmpl.
func (l *Launch) fillCoreTable(k *Kernel, v *Variant, operands []Operand, runs int) {
	position := len(operands)
	t := tableWriter{words: l.Table}
	t.add(l.count, l.n, l.turns, l.chunks, l.groups(v, l.team), l.loop.Offsets[position]+l.along.Offsets[position])
	t.add(runs, 0)
	if k.Indices > 0 {
		indices := operands[k.Indices].Layout
		if axis := slices.IndexFunc(indices.Shape, func(size int) bool { return size > 1 }); axis >= 0 {
			t.words[len(t.words)-1] = uint64(indices.Strides[axis])
		}
	}
	for i := range position + 1 {
		if i < position {
			t.words = appendOperand(t.words, operands[i], l.addresses[i])
		} else {
			t.add(0, 0, 0, 0)
		}
		for _, loop := range [...]*layout.Loop{&l.loop, &l.along} {
			t.walk(loop.Layout(i), 0, len(loop.Shape))
		}
	}
	t.words = append(t.words, t.steps...)
	l.Table, l.Params = t.words, append(l.Params, 0, 0, 0)
	if k.Faults {
		l.Params = append(l.Params, 0)
	}
}
