package kernelfile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// Call is the call that an entry describes. A kernel takes one in place of its operands and options.
type Call struct {
	codegen.Options
	Operands map[string]any // by name, with any mask and indices
}

// DescribesCall reports whether the entry has any operand or option.
func (e Entry) DescribesCall() bool {
	return len(e.allOperands())+len(e.Dim)+len(e.Shape) > 0 ||
		e.Method+e.Order+e.DType+e.Casting != "" ||
		e.Axis != nil || e.Keepdims
}

// ParseOptions reads all of an entry's call but its operands.
func (e Entry) ParseOptions() (o codegen.Options, err error) {
	o = codegen.Options{
		Masked:   e.Where != "",
		Indices:  len(e.At),
		KeepDims: e.Keepdims,
		MinShape: codegen.IntsOf(e.Shape...),
	}
	for _, name := range slices.Sorted(maps.Keys(e.Dim)) {
		o.Dims = o.Dims.With(codegen.SizeOf(name, e.Dim[name]))
	}
	if o.Axes, err = parseAxes(e.Axis); err != nil {
		return o, err
	}
	if e.DType != "" {
		if o.DType, err = dtype.Parse(e.DType); err != nil {
			return o, err
		}
	}
	if e.Casting != "" {
		if o.Casting, err = dtype.ParseCasting(e.Casting); err != nil {
			return o, err
		}
	}
	if _, err := e.parseMethod(); err != nil {
		return o, err
	}
	if o.Order, err = layout.ParseOrder(cmp.Or(e.Order, "K")); err != nil {
		return o, errs.Mark(err, codegen.ErrArgs)
	}
	return o, nil
}

// SetOptions is the reverse of ParseOptions. A mask and indices are for SetOperands to give.
func (e *Entry) SetOptions(o codegen.Options) {
	e.Axis, e.Keepdims = AxisValue(o.Axes), o.KeepDims
	e.Shape = o.MinShape.AppendTo(nil)
	if o.Dims != (codegen.Sizes{}) {
		e.Dim = maps.Collect(o.Dims.All())
	}
	if o.DType != 0 {
		e.DType = o.DType.String()
	}
	if o.Casting != 0 {
		e.Casting = o.Casting.String()
	}
	if o.Order != layout.OrderK {
		e.Order = o.Order.String()
	}
}

// ParseOperands reads an entry's operands, with its mask and indices, for a kernel that has
// these signatures.
func (e Entry) ParseOperands(signatures [][]codegen.Arg) (*operand.List, error) {
	texts := e.allOperands()
	var more []codegen.Arg
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if _, isOwn := e.Operands[name]; !isOwn {
			more = append(more, codegen.Arg{Name: name, In: true})
		}
	}
	whole := make([][]codegen.Arg, len(signatures))
	for i, args := range signatures {
		whole[i] = slices.Concat(args, more)
	}
	return operand.ParseForAny(whole, texts, e.Dir)
}

// NewCall returns a call whose arrays come from array.
func NewCall(options codegen.Options, operands map[string]operand.Operand, array func(operand.Operand) any) Call {
	c := Call{options, map[string]any{}}
	for name, o := range operands {
		if o.IsScalar() {
			c.Operands[name] = o.Scalar
		} else {
			c.Operands[name] = array(o)
		}
	}
	return c
}

// WithoutFiles returns the entry with random data of the same type and layout in the place of each file.
func (e Entry) WithoutFiles() (Entry, error) {
	texts, err := operand.WithoutFiles(e.allOperands(), e.Dir)
	e.SetOperands(texts)
	return e, err
}

func (e Entry) allOperands() map[string]string {
	texts := map[string]string{}
	maps.Copy(texts, e.Operands)
	if e.Where != "" {
		texts[codegen.MaskName] = e.Where
	}
	for axis, text := range e.At {
		texts[codegen.IndexName(axis)] = text
	}
	return texts
}

// SetOperands takes texts over, and moves those of the mask and the indices to their own keys.
func (e *Entry) SetOperands(texts map[string]string) {
	e.Operands = texts
	e.Where, e.At = texts[codegen.MaskName], nil
	delete(texts, codegen.MaskName)
	for name := codegen.IndexName(0); texts[name] != ""; name = codegen.IndexName(len(e.At)) {
		e.At = append(e.At, texts[name])
		delete(texts, name)
	}
}
