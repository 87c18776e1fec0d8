package kernelfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// MaskName is what errors and a Call name the operand of where. No argument can have that name.
const MaskName = "where mask"

// IndexName is likewise for the index of at along an axis.
func IndexName(axis int) string { return fmt.Sprint("index ", axis) }

// Call is the call that an entry describes. A kernel takes one in place of its operands and options.
type Call struct {
	Order    string
	DType    dtype.Type
	Casting  dtype.Casting
	Axes     Axes
	KeepDims bool
	Dims     map[string]int
	Shape    []int
	Indices  int            // how many axes at has an index for
	Operands map[string]any // which With fills in
}

// DescribesCall reports whether the entry has any operand or option.
func (e Entry) DescribesCall() bool {
	return len(e.allOperands())+len(e.Dim)+len(e.Shape) > 0 || e.Method+e.Order+e.DType+e.Casting != "" || e.Axis != nil || e.Keepdims
}

// ParseOptions reads all of an entry's call but its operands.
func (e Entry) ParseOptions() (call Call, err error) {
	call = Call{Order: cmp.Or(e.Order, "K"), Indices: len(e.At), KeepDims: e.Keepdims, Dims: e.Dim, Shape: e.Shape}
	if call.Axes, err = parseAxes(e.Axis); e.DType != "" && err == nil {
		call.DType, err = dtype.Parse(e.DType)
	}
	if e.Casting != "" && err == nil {
		call.Casting, err = dtype.ParseCasting(e.Casting)
	}
	_, methodErr := e.parseMethod()
	return call, cmp.Or(err, methodErr)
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

// With returns the call with its operands, whose arrays come from array.
func (c Call) With(operands map[string]operand.Operand, array func(operand.Operand) any) Call {
	c.Operands = map[string]any{}
	for name, o := range operands {
		if c.Operands[name] = o.Scalar; !o.IsScalar() {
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
		texts[MaskName] = e.Where
	}
	for axis, text := range e.At {
		texts[IndexName(axis)] = text
	}
	return texts
}

// SetOperands takes texts over, and moves those of the mask and the indices to their own keys.
func (e *Entry) SetOperands(texts map[string]string) {
	e.Operands, e.Where, e.At = texts, texts[MaskName], nil
	delete(texts, MaskName)
	for name := IndexName(0); texts[name] != ""; name = IndexName(len(e.At)) {
		e.At = append(e.At, texts[name])
		delete(texts, name)
	}
}
