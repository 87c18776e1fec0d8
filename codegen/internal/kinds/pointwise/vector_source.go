package pointwise

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// vectorLoads load the vector of an array $ that starts at element i.
var vectorLoads = [...]string{
	Flat:           "load($_data + i)",
	Shifted:        "load_misaligned($_data + i)",
	Rows:           "load($_view.at(i))",
	Repeat:         "gather($_view.at(i), 0)",
	Strided:        "gather($_view.at(i), $_stride0)",
	RepeatTwoRows:  "repeat_two_rows($_view, i)",
	StridedTwoRows: "gather_two_rows($_view, i)",
	EachElem:       "gather_short_rows($_view, i)",
}

// vectorData is what vector.cu.tmpl sees.
type vectorData struct {
	tunedData
	vectorVariant
	Views      []viewData // the arrays that have strides, and the coordinates
	HasOffsets bool       // some helper needs offset_t
	// ExchangeBytes is the shared memory through which a warp stores any runs that take several accesses.
	ExchangeBytes int
}

type viewData struct {
	kind.ArgData
	Strides string
}

func (p *program) newVectorData(v interleavedVariant, params *kind.Params) *vectorData {
	d := &vectorData{tunedData: p.newTunedData(params, &v.Access), vectorVariant: v.vectorVariant}
	element := "$_vec" + d.Current() + ".elem[k]"
	for i, arg := range d.Args {
		access := v.Access[i]
		switch {
		case access == Interleaved:
			d.addMember(arg, v.Members[i], v.Members[v.Members[i].First])
			continue
		case arg.IsCoordinate:
			d.passToBody(arg, "$_vec.elem[k]", "$_view.at(i)")
		case access == Scalar:
			d.passToBody(arg, "$_value", "$_value")
		case access.IsView():
			d.passToBody(arg, element, "*$_view.at(i)")
		default:
			d.passToBody(arg, element, "$_data[i]")
		}
		if access != Scalar {
			d.addArray(arg, vectorLoads[access])
		}
		if access.IsView() || arg.IsCoordinate {
			d.addView(arg)
		}
		d.HasOffsets = d.HasOffsets || access > Flat || arg.IsCoordinate
	}
	return d
}

func (d *vectorData) addView(arg kind.ArgData) {
	d.Views = append(d.Views, viewData{arg, emit.Numbered(arg.Stem+"_stride%d", 0, int(d.Rank))})
}

// addMember has the first member of a run stand for them all.
func (d *vectorData) addMember(arg kind.ArgData, m, first member) {
	inVector := fmt.Sprintf("$_vec%s.element[%d * k + %d]", d.Current(), m.Step, m.Place)
	d.passToBody(d.Args[m.First], inVector, fmt.Sprintf("$_view.at(i)[%d]", m.Place-first.Place))
	if arg.Number != int(m.First) {
		return
	}
	d.addView(arg)
	d.HasOffsets = true
	runType := fmt.Sprintf("Run<%s, %d, %d>", arg.CType, m.Length, m.Piece)
	d.addArrayOf(arg, runType, fmt.Sprintf("load_run<%d, %d>($_view.at(i) - %d)", m.Length, m.Piece, m.Place))
	if bytes := int(m.Length) * arg.Size; arg.Out && bytes > int(m.Piece) {
		d.ExchangeBytes = max(d.ExchangeBytes, gpu.WarpSize*bytes)
	}
}

func (d *vectorData) Unrolls() bool { return d.Unroll > 1 }

// Current picks the vector that a thread is working on, if it has several.
func (d *vectorData) Current() string {
	if d.Unrolls() {
		return "[u]"
	}
	return ""
}

// CrossesRows reports whether a vector can have elements of more than one row.
func (d *vectorData) CrossesRows() bool { return d.Tail && d.Rank > 1 }

// Divisors lists those of the loop's axes. A loop of one axis has none.
func (d *vectorData) Divisors() string { return kind.Divisors(0, int(d.Rank)) }

// Axes is how the views point to those.
func (d *vectorData) Axes() string {
	if d.Rank == 1 {
		return "nullptr"
	}
	return "axes"
}
