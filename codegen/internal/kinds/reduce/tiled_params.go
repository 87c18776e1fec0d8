package reduce

import (
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

func (p *tiledPlanner) params(v tiledVariant) *kind.Params {
	ps := &kind.Params{}
	ps.NewLine()
	p.addGridParams(ps, &v)
	ps.NewLine()
	for _, field := range p.sweepFields(&v) {
		if field.isUsed {
			field.add(ps, field.name, field.value)
		}
	}
	if p.prog.emits() {
		ps.Int("u32 run_rank", func() int { return p.tiles.RunRank })
	}
	p.tiles.AddParams(ps, v.Variant, func(arg int) bool { return p.Args[arg].Out && p.Args[arg].Array })
	if p.schedule.Position {
		p.addPositionParams(ps, 0, int(v.Rank), func(axis int) int { return p.domain.Stride(axis, p.position()) })
	}
	ps.NewLine()
	p.AddStatus(ps)
	return ps
}

// addGridParams adds those that say which of the work is a thread's.
func (p *tiledPlanner) addGridParams(ps *kind.Params, v *tiledVariant) {
	ps.Int("index_t count", p.coresInTile)
	if !v.WholeCores {
		addScratch(ps)
	}
	if v.IsShared() {
		p.addConfig(ps)
	}
	if !v.Fixed {
		ps.Int("index_t n", func() int { return p.n })
	}
	p.addIters(ps)
	if v.WholeCores {
		return
	}
	p.addChunks(ps)
	ps.NewLine()
	ps.Int("index_t tiles_across", p.tilesAcross)
	ps.Int("u32 tiles_along", p.tilesAlong)
	if p.prog.looksBack() {
		ps.Int("index_t ahead", p.ahead)
	}
}

// sweepField is one of the device's Sweep. It is a parameter if the variant uses it.
type sweepField struct {
	name   string
	isUsed bool
	add    func(ps *kind.Params, name string, value func() int)
	value  func() int
}

func (p *tiledPlanner) sweepFields(v *tiledVariant) []sweepField {
	addU32 := func(ps *kind.Params, name string, value func() int) { ps.Int("u32 "+name, value) }
	hasLines, isCut := v.CoreRank > 1, v.IsShared()
	return []sweepField{
		{"sweep_axis", hasLines, addU32, func() int { return p.sweep.axis }},
		{"all_pieces", hasLines, addU32, func() int { return p.sweep.allPieces }},
		{"line_pieces", isCut, tile.AddDivisor, func() int { return p.sweep.linePieces }},
		{"piece_length", isCut && p.prog.needsOrder(), addU32, func() int { return p.sweep.pieceLength }},
	}
}

func (f sweepField) spelling() string {
	if f.isUsed {
		return f.name
	}
	return "{}"
}
