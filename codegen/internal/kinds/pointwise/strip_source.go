package pointwise

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// stripData is what strip.cu.tmpl sees.
type stripData struct {
	tunedData
	stripVariant
	Strides                  []viewData // one for each set of operands that have the same
	MayRepeat, ChecksIndices bool
	Loads                    bool // some array is an input
}

func (p *program) newStripData(v stripVariant, params *kind.Params) *stripData {
	access := func(arg int) string { return v.Operands[arg].Access.String() }
	d := &stripData{stripVariant: v, MayRepeat: p.mayRepeat, ChecksIndices: p.checksIndices}
	d.Data = p.NewData(params, gpu.BlockSize, access)
	for i, arg := range d.Args {
		operand := &v.Operands[i]
		if operand.Access != Scalar && int(operand.StridesOf) == i {
			d.Strides = append(d.Strides, viewData{arg, operand.spellStrides(arg.Stem, int(v.Rank))})
		}
		switch {
		case operand.Access == Scalar:
			d.passToBody(arg, "$_value", "")
		case arg.IsCoordinate:
			d.passToBody(arg, d.Address(i)+" + k * "+d.strides(i)+"[0]", "")
		default:
			d.passToBody(arg, "$_vec[u].elem[k]", "")
			d.addArray(arg, d.load(i))
			d.Loads = d.Loads || arg.In
		}
	}
	return d
}

// stripStatus returns the type through which the body reports faults.
func (p *program) stripStatus() string {
	if p.checksIndices {
		return "BadIndex&"
	}
	return "u32*"
}

// Elements spells the operands of the k-th element of the u-th vector.
func (d *stripData) Elements() string { return strings.Join(d.vectorArgs, ", ") }

// BodyArgs spells what the body is called with.
func (d *stripData) BodyArgs() string {
	if d.ChecksIndices {
		return d.Elements() + ", bad_index"
	}
	return d.VectorArgs()
}

// spellStrides lists them, with the parameters of those that are not constants.
func (o *stripOperand) spellStrides(stem string, rank int) string {
	strides := make([]string, rank)
	for axis := range strides {
		strides[axis] = [...]string{"0", "1", fmt.Sprint(stem, "_stride", axis)}[o.Strides[axis]]
	}
	return strings.Join(strides, ", ")
}

func (d *stripData) strides(arg int) string {
	return d.Args[d.Operands[arg].StridesOf].Stem + "_strides"
}

// Address spells where an array's u-th vector starts, or a coordinate's value there.
func (d *stripData) Address(arg int) string {
	operand := &d.Operands[arg]
	origin := d.Args[operand.Origin].Stem + "_data"
	if d.Args[arg].IsCoordinate {
		origin = d.Args[operand.Origin].Stem + "_first"
	}
	address := fmt.Sprintf("%s + strip.offset(%s, u, %d)", origin, d.strides(arg), operand.Steps)
	switch {
	case operand.Rest < 0:
		return fmt.Sprint(address, " - ", -operand.Rest)
	case operand.Rest > 0:
		return fmt.Sprint(address, " + ", operand.Rest)
	}
	return address
}

func (d *stripData) load(arg int) string {
	if d.Operands[arg].Access == Rows {
		return "load(" + d.Address(arg) + ")"
	}
	return "gather(" + d.Address(arg) + ", " + d.strides(arg) + "[0])"
}

// Divisors lists those of the threads along the loop's axes.
func (d *stripData) Divisors() string { return kind.Divisors(0, int(d.Rank)) }
