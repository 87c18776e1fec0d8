package reduce

import (
	_ "embed"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

var (
	//go:embed tiled_core.cu.tmpl
	tiledTemplate string

	tiledSkeleton = emit.NewSkeleton(tiledTemplate, tile.Template)
)

// tiledData is what the skeleton of a tiled variant sees.
type tiledData struct {
	kind.Data
	bodyData
	tiledVariant
	Args   []tile.ArgData
	Passes []tiledPass

	Shares    int
	LooksBack bool
}

type tiledPass struct {
	*tiledData
	passData
	Loads []tile.ArgData
}

func (p *program) newTiledData(v tiledVariant, body emit.RowBody, params *kind.Params) *tiledData {
	d := &tiledData{
		Data:     p.NewData(params, gpu.BlockSize, func(arg int) string { return v.access(arg).String() }),
		bodyData: p.bodyData(), tiledVariant: v, Shares: v.sharedBy(gpu.BlockSize), LooksBack: p.looksBack(),
	}
	for _, arg := range d.Data.Args {
		d.Args = append(d.Args, v.Describe(arg))
	}
	for _, pass := range p.describePasses(body, false) {
		d.Passes = append(d.Passes, tiledPass{d, pass, pick(d.Args, pass.loads)})
	}
	return d
}

// sweepData is one sweep along a tile's lines.
type sweepData struct {
	tiledPass
	Running []*emit.Step   // the scans whose totals so far it keeps
	Gives   *emit.Step     // the step whose terms it adds up, if any
	Stores  []tile.ArgData // the arrays that it emits
}

// SweepFor returns the sweep that finds each thread's total for a scan.
func (p tiledPass) SweepFor(scan *emit.Step) sweepData {
	return sweepData{tiledPass: p, Running: p.Scans[:slices.Index(p.Scans, scan)], Gives: scan}
}

// LastSweep returns the one that reduces and emits.
func (p tiledPass) LastSweep() sweepData {
	s := sweepData{tiledPass: p, Running: p.Scans, Gives: p.Reduce}
	for _, arg := range p.Args {
		if p.Emits && arg.Out && arg.Array {
			s.Stores = append(s.Stores, arg)
		}
	}
	return s
}

// Arrays lists those that the sweep loads or stores.
func (s sweepData) Arrays() []tile.ArgData {
	return slices.DeleteFunc(slices.Clone(s.Args), func(arg tile.ArgData) bool {
		return arg.Is("Scalar") || !slices.Contains(s.Loads, arg) && !slices.Contains(s.Stores, arg)
	})
}

// Steps lists the pass's scans, and then any reduction.
func (p tiledPass) Steps() []*emit.Step {
	if p.Reduce == nil {
		return p.Scans
	}
	return append(slices.Clip(p.Scans), p.Reduce)
}

// AllPasses returns the last pass, with what any of them loads.
func (d *tiledData) AllPasses() tiledPass {
	all := d.Passes[len(d.Passes)-1]
	all.Loads = slices.DeleteFunc(slices.Clone(d.Args), func(arg tile.ArgData) bool {
		return !slices.ContainsFunc(d.Passes, func(p tiledPass) bool { return slices.Contains(p.Loads, arg) })
	})
	return all
}

// RunRankText spells how many of a tile's axes the outputs' runs lie along.
func (d *tiledData) RunRankText() string {
	if d.AllPasses().Emits {
		return "run_rank"
	}
	return "0"
}
