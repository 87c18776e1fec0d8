package reduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

func (p *tiledPlanner) source(v tiledVariant) (string, error) {
	d := p.prog.newTiledData(v, p.params(v))
	var fields []string
	for _, field := range p.sweepFields(&v) {
		fields = append(fields, field.spelling())
	}
	d.SweepFields = "{" + strings.Join(fields, ", ") + "}"
	switch {
	case v.WholeCores:
		return d.assemble(tiledCoresSkeleton, d)
	case p.prog.looksBack():
		return d.assemble(tiledLookBackSkeleton, d)
	}
	return d.assemble(tiledSplitSkeleton, d)
}

// tiledData is what the skeleton of a tiled variant sees.
type tiledData struct {
	kind.Data
	bodyData
	tiledVariant
	Args         []tiledArg
	LoadedCopies []tiledArg // the arrays that any pass reads from shared memory
	Passes       []tiledPass

	MaxGroup     int
	WholeWarps   bool // never, as a tile may have cores for only part of one
	SweepFields  string
	StoresArrays bool
}

func (p *program) newTiledData(v tiledVariant, params *kind.Params) *tiledData {
	d := &tiledData{
		Data:         p.NewData(params, gpu.BlockSize, func(arg int) string { return v.access(arg).String() }),
		bodyData:     p.writeBody(v.traits, false),
		tiledVariant: v,
		StoresArrays: p.emits(),
		MaxGroup:     v.Scope.MaxThreads(gpu.BlockSize),
	}
	for i, described := range d.Data.Args {
		arg := tiledArg{v.Describe(described)}
		d.Args = append(d.Args, arg)
		if arg.IsCopied && p.schedule.Readers(p.Body.Args[i].Var) > 0 {
			d.LoadedCopies = append(d.LoadedCopies, arg)
		}
	}
	for _, pass := range p.describePasses(d.body, false, 0) {
		d.Passes = append(d.Passes, tiledPass{d, pass, pick(d.Args, pass.loads)})
	}
	return d
}

// RunRankText spells how many of a tile's axes the outputs' runs lie along.
func (d *tiledData) RunRankText() string {
	if d.StoresArrays {
		return "run_rank"
	}
	return "0"
}

// tiledArg is an argument, as a tiled variant reaches it.
type tiledArg struct{ tile.ArgData }

// OfCore spells its value in the group's core, given that it has no core dimension.
func (a tiledArg) OfCore() string {
	offset := fmt.Sprintf("tile.offset(%s_strides) + origin.offset(%[1]s_strides)", a.Stem)
	switch {
	case a.IsCoordinate:
		return a.Stem + "_first + " + offset
	case a.Is("Scalar"):
		return a.Stem + "_value"
	}
	return a.Stem + "_data[" + offset + "]"
}

// InLine spells its value k steps along a line, given that it has the core dimension.
func (a tiledArg) InLine() string {
	switch {
	case a.IsCoordinate:
		return fmt.Sprintf("%s_value + k * %[1]s_step", a.Stem)
	case a.Is("Scalar"):
		return a.Stem + "_value"
	}
	return a.Stem + "_line[k]"
}

// tiledPass is a pass, with the kernel that it is in.
type tiledPass struct {
	*tiledData
	passData
	Loads []tiledArg
}

// Steps lists the pass's scans, and then any reduction.
func (p tiledPass) Steps() []*emit.Step {
	if p.Reduce == nil {
		return p.Scans
	}
	return append(slices.Clip(p.Scans), p.Reduce)
}

// ScanSweeps returns, for each scan, the sweep that finds each thread's total.
func (p tiledPass) ScanSweeps() (sweeps []sweepData) {
	for i, scan := range p.Scans {
		sweeps = append(sweeps, sweepData{tiledPass: p, Running: p.Scans[:i], Reduces: scan})
	}
	return sweeps
}

// LastSweep returns the one that reduces and emits.
func (p tiledPass) LastSweep() sweepData {
	s := sweepData{tiledPass: p, Running: p.Scans, Reduces: p.Reduce}
	for _, arg := range p.Args {
		if p.Emits && arg.Out && arg.Array {
			s.Stores = append(s.Stores, arg)
		}
	}
	return s
}

// sweepData is one of a pass's sweeps along a tile's lines.
type sweepData struct {
	tiledPass
	Running []*emit.Step // the scans whose totals so far it keeps
	Reduces *emit.Step   // the step whose terms it adds up, if any
	Stores  []tiledArg   // the arrays that it emits
}

// Arrays lists those that the sweep reads or stores.
func (s sweepData) Arrays() []tiledArg {
	return slices.DeleteFunc(slices.Clone(s.Args), func(arg tiledArg) bool {
		return arg.Is("Scalar") || !slices.Contains(s.Loads, arg) && !slices.Contains(s.Stores, arg)
	})
}

// Coordinates lists those that the sweep reads, and that count along the core.
func (s sweepData) Coordinates() []tiledArg {
	return slices.DeleteFunc(slices.Clone(s.Loads), func(arg tiledArg) bool { return !arg.IsCoordinate })
}

// Total spells what it adds its terms to.
func (s sweepData) Total() string {
	if s.Reduces == nil {
		return "nothing"
	}
	return s.Reduces.Name + "_totals[0]"
}

// Length spells that of a thread's line.
func (s sweepData) Length() string {
	if s.Fixed {
		return fmt.Sprint(s.Vec)
	}
	return "line.count"
}

// Locates reports whether its items are only counted, so that their positions are found afterwards.
func (s sweepData) Locates() bool { return s.ReadsPosition && s.Ascending }
