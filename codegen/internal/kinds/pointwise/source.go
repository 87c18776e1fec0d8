package pointwise

import (
	"embed"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

//go:embed *.cu.tmpl
var files embed.FS

var (
	genericSkeleton = emit.NewSkeleton(files, "generic.cu.tmpl")
	vectorSkeleton  = emit.NewSkeleton(files, "vector.cu.tmpl")
	stripSkeleton   = emit.NewSkeleton(files, "strip.cu.tmpl")
	tiledSkeleton   = tile.Skeleton.With(files, "tiled.cu.tmpl")
)

func (p *program) Source(variant kind.Variant) (string, error) {
	if v, ok := variant.(vectorVariant); ok {
		variant = interleavedVariant{vectorVariant: v} // that has no runs
	}
	source, planner := p.NewSource(), p.newPlanner()
	switch v := variant.(type) {
	case interleavedVariant:
		return source.Assemble(vectorSkeleton, source.ElementBody(), p.newVectorData(v, planner.interleavedParams(v)))
	case stripVariant:
		bodies := source.ElementBodyWith(p.stripStatus()) + p.interiorBodies(v)
		return source.Assemble(stripSkeleton, bodies, p.newStripData(v, planner.stripParams(v)))
	case tiledVariant:
		return source.Assemble(tiledSkeleton, source.ElementBody(), p.newTiledData(v, planner.tiledParams(v)))
	}
	d := p.NewData(planner.generic.Params, gpu.BlockSize, nil)
	d.Table = planner.table()
	return source.Assemble(genericSkeleton, source.ElementBody(), d)
}

// tunedData is what the vector and tiled skeletons both see.
type tunedData struct {
	kind.Data
	Vectors, Outputs []arrayData // all the arrays, and those that are stored

	// What the body is called with: for the k-th element of a vector, and for an element on its own.
	vectorArgs, elementArgs []string
}

type arrayData struct {
	kind.ArgData
	Type   string // of a vector
	Vector string // its first value, from element i on
}

// Const starts the declaration of the array's elements.
func (a arrayData) Const() string {
	if a.Out {
		return ""
	}
	return "const "
}

func (p *program) newTunedData(params *kind.Params, access *kind.Accesses[Access]) tunedData {
	return tunedData{Data: p.NewData(params, gpu.BlockSize, func(arg int) string { return access[arg].String() })}
}

// addArray takes the expression that loads a vector, in case the array is an input.
func (d *tunedData) addArray(arg kind.ArgData, load string) {
	d.addArrayOf(arg, "Vec<"+arg.CType+">", load)
}

func (d *tunedData) addArrayOf(arg kind.ArgData, vectorType, load string) {
	a := arrayData{ArgData: arg, Type: vectorType, Vector: "{}"}
	if arg.In {
		a.Vector = spell(load, arg)
	}
	d.Vectors = append(d.Vectors, a)
	if arg.Out {
		d.Outputs = append(d.Outputs, a)
	}
}

// passToBody adds an argument to both calls of the body.
func (d *tunedData) passToBody(arg kind.ArgData, inVector, alone string) {
	d.vectorArgs = append(d.vectorArgs, spell(inVector, arg))
	d.elementArgs = append(d.elementArgs, spell(alone, arg))
}

func (d *tunedData) VectorArgs() string  { return d.withStatus(d.vectorArgs) }
func (d *tunedData) ElementArgs() string { return d.withStatus(d.elementArgs) }

func (d *tunedData) withStatus(args []string) string {
	list := strings.Join(args, ", ")
	if d.Faults {
		list += ", status"
	}
	return list
}

// spell puts an argument's stem in the place of each $.
func spell(expression string, arg kind.ArgData) string {
	return strings.ReplaceAll(expression, "$", arg.Stem)
}
