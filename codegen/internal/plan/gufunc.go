package plan

import (
	"github.com/gpuelem/gpuelem/internal/layout"
)

// gufunc is the state of planning one. Launch.loop runs over the cores.
type gufunc struct {
	dims     []int64
	operands []Operand
}

// partialBytes is the room for the state that each block of a split core leaves in a stage.
const partialBytes = 32

// PlanGufunc plans a call over cores that are arranged in the shape kept.
func (l *Launch) PlanGufunc(k *Kernel, kept []int, dims []int64, operands []Operand, generic bool) error {
	l.reset()
	if l.count = layout.Size(kept); l.count == 0 {
		return nil
	}
	l.gufunc = gufunc{dims, operands}
	lead, most, strides := 0, -1, 0
	for i, o := range operands {
		if bytes := k.Args[i].Size * distinct(o.Layout) * distinct(o.Along); bytes > most && !o.Scalar {
			lead, most = i, bytes
		}
		l.layouts, strides = append(l.layouts, o.Layout), strides+len(o.Along.Shape)
	}
	l.loop.Coalesce(kept, l.layouts, lead)
	for i, o := range operands {
		l.addresses = append(l.addresses, o.Base+uint64(l.loop.Offsets[i]*k.Args[i].Size))
	}
	rank := len(l.loop.Shape)
	generic = generic || rank > maxRank || rank*len(operands)+strides > maxStrides
	way := l.chooseCrew(k, generic)
	l.Threads, l.chunks = way.Threads(), way.chunks
	if generic {
		l.fillGufuncTable(k, way.crew())
	} else {
		l.Variant = way.Variant
		l.fillGufuncParams(k)
	}
	if l.Blocks = ceilDivide(l.count, l.Threads/way.crew()*max(1, int(way.Unroll))) * l.chunks; l.Blocks > maxBlocks {
		return tooMany("cores")
	}
	if l.chunks > 1 {
		l.splitCores(k)
	}
	return nil
}

// splitCores lists the stages. A word has the stage's number, and above that how many blocks a core has in it.
func (l *Launch) splitCores(k *Kernel) {
	stages := &k.Loops.Stages
	for number, stage := range stages.List {
		blocks := l.chunks
		switch site := stage.Within; {
		case site != nil && l.Variant.ByBlocks&site.Bit == 0:
			if number != stages.Of[site.Nest[0]] {
				continue // the site is one piece of work, in its last stage
			}
		case stage.Shared:
		case site != nil:
			blocks = int(l.turnsOf(site))
		default:
			blocks = 1
		}
		l.Stages = append(l.Stages, Stage{l.count * blocks, uint64(number | blocks<<8)})
	}
	l.Scratch = l.count * (len(stages.List) - 1) * l.chunks * partialBytes
}

func (l *Launch) fillGufuncParams(k *Kernel) {
	l.Variant.EachGufuncParam(k, func(kind ParamKind, arg, axis int) {
		var word uint64
		switch rank := len(l.loop.Shape); {
		case kind == Length:
			word = uint64(l.dims[axis])
		case kind == Chunks:
			word = uint64(l.chunks)
		case kind == Magic:
			word = magic(l.loop.Shape[axis], true)
		case kind == Stride && axis >= rank:
			word = uint64(l.operands[arg].Along.Strides[axis-rank])
		default:
			word = l.param(&l.loop, l.operands, kind, arg, axis)
		}
		l.Params = append(l.Params, word)
	})
}

// TableRanks returns how many dimensions the Table of gufunc.cu.tmpl has room for, and how many
// strides for each operand. Both are even, which keeps it free of padding.
func (k *Kernel) TableRanks() (dims, strides int) {
	for _, array := range k.Loops.Arrays {
		if array != nil {
			strides = max(strides, len(array.Shape))
		}
	}
	return len(k.Loops.Dims)/2*2 + 2, (strides + 1) / 2 * 2
}

func (l *Launch) fillGufuncTable(k *Kernel, crew int) {
	dims, strides := k.TableRanks()
	t := tableWriter{words: l.Table}
	t.add(l.count, crew)
	for _, size := range l.dims {
		t.add(int(size))
	}
	t.add(make([]int, dims-len(l.dims))...)
	for i, o := range l.operands {
		t.words = appendOperand(t.words, o, l.addresses[i])
		t.walk(l.loop.Layout(i), 0, len(l.loop.Shape))
		t.add(o.Along.Strides...)
		t.add(make([]int, strides-len(o.Along.Strides))...)
	}
	t.words = append(t.words, t.steps...)
	l.Table, l.Params = t.words, append(l.Params, 0)
	if k.Faults {
		l.Params = append(l.Params, 0)
	}
}
