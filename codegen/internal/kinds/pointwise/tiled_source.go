package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/tile"
)

// tiledLoads read, from the copy of an array $, the vector that starts at element i of a run.
var tiledLoads = [...]string{
	Rows:     "read_aligned($_copy, run, i)",
	Shifted:  "read_misaligned($_copy, run, i)",
	Repeat:   "read_repeated($_copy, run)",
	Strided:  "read_strided($_copy, tile, run, i)",
	EachElem: "read_strided($_copy, tile, run, i)",
}

// tiledData is what tiled.cu.tmpl sees.
type tiledData struct {
	tunedData
	tiledVariant
	Args   []tile.ArgData
	Output string // the stem of the first, whose runs the block follows
}

func (p *program) newTiledData(v tiledVariant, params *kind.Params) *tiledData {
	d := &tiledData{tunedData: p.newTunedData(params, &v.Access), tiledVariant: v, Output: p.Args[p.Lead].Stem}
	for i, arg := range d.tunedData.Args {
		d.Args = append(d.Args, v.Describe(arg))
		switch {
		case arg.IsCoordinate:
			d.passToBody(arg,
				"coordinate_in_run($_first, $_strides, tile, run, i + k)",
				"coordinate_in_run($_first, $_strides, tile, run, i)")
		case v.IsArray(i):
			d.addArray(arg, tiledLoads[v.Access[i]])
			d.passToBody(arg, "$_vec.elem[k]", "$_value")
		default:
			d.passToBody(arg, "$_value", "$_value")
		}
	}
	return d
}
