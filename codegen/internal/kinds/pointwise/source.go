package pointwise

import (
	_ "embed"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

var (
	//go:embed generic.cu.tmpl
	genericTemplate string
	//go:embed vector.cu.tmpl
	vectorTemplate string
	//go:embed tiled.cu.tmpl
	tiledTemplate string

	genericSkeleton = emit.NewSkeleton(genericTemplate)
	vectorSkeleton  = emit.NewSkeleton(vectorTemplate)
	tiledSkeleton   = emit.NewSkeleton(tiledTemplate, tile.Template)
)

func (p *program) Source(variant kind.Variant) (string, error) {
	source, planner := p.NewSource(), p.newPlanner()
	body := source.ElementBody()
	switch v := variant.(type) {
	case vectorVariant:
		return source.Assemble(vectorSkeleton, body, p.newVectorData(v, planner.vectorParams(v)))
	case tiledVariant:
		return source.Assemble(tiledSkeleton, body, p.newTiledData(v, planner.tiledParams(v)))
	}
	d := p.NewData(planner.generic.Params, gpu.BlockSize, nil)
	d.Table = planner.table
	return source.Assemble(genericSkeleton, body, d)
}

// vectorData is what vector.cu.tmpl sees.
type vectorData struct {
	kind.Data
	vectorVariant
	Args []vectorArg
}

type vectorArg struct {
	kind.ArgData
	IsView bool
	Index  string // picks the current one of a thread's vectors
}

func (p *program) newVectorData(v vectorVariant, params *kind.Params) *vectorData {
	d := &vectorData{vectorVariant: v}
	d.Data = p.NewData(params, gpu.BlockSize, func(arg int) string { return v.Access[arg].String() })
	for i, arg := range d.Data.Args {
		a := vectorArg{ArgData: arg, IsView: v.Access[i].IsView()}
		if v.Unroll > 1 {
			a.Index = "[u]"
		}
		d.Args = append(d.Args, a)
	}
	return d
}

// HasViews reports whether any argument needs the loop's axes.
func (d *vectorData) HasViews() bool {
	return slices.ContainsFunc(d.Args, func(a vectorArg) bool { return a.IsView || a.IsCoordinate })
}

func (d *vectorData) InnerAxes() int { return int(d.Rank) - 1 }

// tiledData is what tiled.cu.tmpl sees.
type tiledData struct {
	kind.Data
	tiledVariant
	Args []tile.ArgData
}

func (p *program) newTiledData(v tiledVariant, params *kind.Params) *tiledData {
	d := &tiledData{tiledVariant: v}
	d.Data = p.NewData(params, gpu.BlockSize, func(arg int) string { return v.Access[arg].String() })
	for _, arg := range d.Data.Args {
		d.Args = append(d.Args, v.Describe(arg))
	}
	return d
}
