package shapes

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Use is what one of NumPy's functions does with the axes of an array.
type Use uint8

// The uses.
const (
	Sorts       Use = iota // along one axis, or all the elements in C order
	SortsByKeys            // along one axis, where the array has a first one more, which counts the keys
	Reduces                // over any axes, and by default all. The result starts with the axis of any picks
	Maps                   // each element to one of the result, by tables that are vectors
)

// ViewRule says how a generalized ufunc stands for such a function. Its one output is its last argument.
type ViewRule struct {
	Use   Use
	Array int // the argument that the use is of
	Picks int // one that is a number or a vector, such as quantile's q, or 0 for none
}

// Absent is what the body gets for an input that the call leaves out, and that it does not use.
var Absent = kind.Operand{DType: dtype.Int64, Scalar: true, Weak: true}

// Views is a planner that gives a call NumPy's shapes. It shows the planner of a generalized ufunc views of the
// operands, in which each core is one axis.
type Views struct {
	ViewRule
	planner kind.Planner
	given   *kind.Call
	call    kind.Call // of the views

	setsShape bool  // the output has a view too
	shape     []int // which is then its own
	needsCopy bool  // the array has no such view
	copyTo    layout.Layout
}

// NewViews takes the planner of a generalized ufunc, and its arguments.
func NewViews(rule ViewRule, planner kind.Planner, args []kind.Arg) *Views {
	return &Views{ViewRule: rule, planner: planner, call: kind.Call{Args: args}}
}

// Resolve finds a call's shapes.
func (v *Views) Resolve(c *kind.Call) error {
	v.given = c
	if err := v.makeViews(); err != nil {
		return err
	}
	return v.planner.Resolve(&v.call)
}

// OutputLayout returns that of a new output.
func (v *Views) OutputLayout(out int) layout.Layout {
	switch {
	case !v.setsShape:
		return v.planner.OutputLayout(out)
	case v.Use == Maps:
		return v.given.Order.Layout(v.shape, []layout.Layout{v.given.Operands[v.Array].Layout})
	}
	return v.given.Order.Layout(v.shape, nil)
}

// CopyFirst returns an input whose axes cannot be merged, and the layout to copy it to. The call has its output by now.
func (v *Views) CopyFirst() (arg int, to layout.Layout, isNeeded bool) {
	err := v.makeViews() // which Plan reports
	return v.Array, v.copyTo, err == nil && v.needsCopy
}

// Plan adds the call's steps.
func (v *Views) Plan(plan *kind.Plan) error {
	if err := v.Resolve(v.given); err != nil {
		return err
	}
	if v.needsCopy {
		return v.given.About(v.Array, errors.New("its axes cannot be merged, so it must be copied first"))
	}
	return v.planner.Plan(plan)
}

func (v *Views) array() *kind.Operand  { return &v.call.Operands[v.Array] }
func (v *Views) output() *kind.Operand { return &v.call.Operands[len(v.call.Args)-1] }

func (v *Views) makeViews() error {
	v.call.Options, v.call.Operands = v.given.Options, append(v.call.Operands[:0], v.given.Operands...)
	v.setsShape, v.needsCopy = false, false
	for i, arg := range v.call.Args {
		if arg.In && v.call.Operands[i].DType == 0 {
			v.call.Operands[i] = Absent
		}
	}
	if picks := &v.call.Operands[v.Picks]; v.Picks > 0 && picks.IsArray() {
		if len(picks.Layout.Shape) > 1 {
			return Errorf("%s must be one number or a vector", v.given.Describe(v.Picks))
		}
		picks.Layout, _ = merged(picks.Layout, 0)
	}
	switch {
	case !v.array().IsArray():
		return nil
	case v.Use == Reduces:
		return v.reduce()
	case v.Use == SortsByKeys:
		return v.sortByKeys()
	case v.Use == Maps && v.hasOnlyTables():
		return v.mapElements()
	case v.Use == Sorts && v.call.Axes.All:
		v.call.Axes = kind.Axes{}
		v.mergeArray(axesOf(v.array().Layout), 0)
	}
	return nil
}

func (v *Views) reduce() error {
	if err := RefuseMinShape(v.given); err != nil {
		return err
	}
	l := v.array().Layout
	reduced := layout.LastAxes(len(l.Shape), len(l.Shape))
	if axes := v.call.Axes; axes.Given && !axes.All {
		var err error
		if reduced, err = layout.ResolveAxes(axes.List.AppendTo(nil), l.Shape); err != nil {
			return v.given.About(v.Array, errs.Mark(err, kind.ErrShape))
		}
	}
	kept, keptSizes := (^reduced).Pick(nil, axesOf(l)), (^reduced).Pick(nil, l.Shape)
	v.mergeArray(slices.Concat(kept, inMemoryOrder(l, reduced.Pick(nil, axesOf(l)))), len(kept))
	v.call.Axes, v.call.KeepDims = kind.Axes{}, false

	shape := keptSizes
	if v.given.KeepDims {
		shape = reduced.Merge(nil, Ones[:len(l.Shape)-len(kept)], keptSizes)
	}
	hasPicks := v.Picks > 0 && v.call.Operands[v.Picks].IsArray()
	if hasPicks {
		shape = slices.Concat(v.given.Operands[v.Picks].Layout.Shape, shape)
		keptSizes = slices.Concat(v.call.Operands[v.Picks].Layout.Shape, keptSizes)
	}
	out := v.output()
	if err := v.setShape(shape); err != nil || !out.IsArray() {
		return err
	}
	var err error
	if out.Layout, err = out.Layout.Reshape(keptSizes); err == nil && hasPicks {
		out.Layout, err = out.Layout.MoveAxis(0, -1)
	}
	return err
}

// sortByKeys moves the keys' axis and the one to sort along to the end. The call's axis is left for the output.
func (v *Views) sortByKeys() error {
	l, axes := v.array().Layout, v.call.Axes
	if axes.All || axes.List.Len() > 1 {
		return errs.Newf(kind.ErrArgs, "the call works along one axis of the keys")
	}
	if len(l.Shape) < 2 {
		return nil
	}
	along := len(l.Shape) - 2
	if axes.List.Len() == 1 {
		var err error
		if along, err = layout.ResolveAxis(axes.List.At(0), l.Shape[1:]); err != nil {
			return v.given.About(v.Array, errs.Mark(err, kind.ErrShape))
		}
	}
	others := slices.Delete(axesOf(l)[1:], along, along+1)
	v.array().Layout = transposed(l, append(others, 0, along+1))
	return nil
}

// hasOnlyTables reports whether nothing but the array gives the call axes.
func (v *Views) hasOnlyTables() bool {
	for i, arg := range v.call.Args {
		if arg.In && i != v.Array && len(v.call.Operands[i].Layout.Shape) > len(arg.Dims) {
			return false
		}
	}
	return !v.call.Axes.Given && v.call.MinShape.Len() == 0
}

// mapElements makes one core of all the elements, so that any work on the tables is done once.
func (v *Views) mapElements() error {
	out, order := v.output(), axesOf(v.array().Layout)
	if err := v.setShape(v.array().Layout.Shape); err != nil {
		return err
	}
	if !out.IsArray() {
		v.mergeArray(order, 0)
		return nil
	}
	order = inMemoryOrder(out.Layout, order)
	if flat, isMerged := merged(transposed(out.Layout, order), 0); isMerged {
		out.Layout = flat
		v.mergeArray(order, 0)
	} else {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(v.shape[a], v.shape[b]) })
		out.Layout, v.array().Layout = transposed(out.Layout, order), transposed(v.array().Layout, order)
	}
	return nil
}

// setShape gives the output its shape, and holds one that was given to that.
func (v *Views) setShape(shape []int) error {
	v.setsShape, v.shape = true, shape
	out := len(v.call.Args) - 1
	if err := layout.CheckShape(shape); err != nil {
		return v.given.About(out, errs.Mark(err, kind.ErrShape))
	}
	return checkOutput(v.given, out, shape)
}

// mergeArray puts the array's axes in some order, and merges all but the first few. If that needs a copy, the
// view is of the copy.
func (v *Views) mergeArray(order []int, kept int) {
	l := v.array().Layout
	view, isMerged := merged(transposed(l, order), kept)
	if !isMerged {
		dense := layout.C(transposed(l, order).Shape)
		v.needsCopy, v.copyTo = true, layout.C(l.Shape)
		for i, axis := range order {
			v.copyTo.Strides[axis] = dense.Strides[i]
		}
		view, _ = merged(dense, kept)
	}
	v.array().Layout = view
}

// merged returns the view that has one last axis for all but the first few, if there is one.
func merged(l layout.Layout, kept int) (_ layout.Layout, exists bool) {
	view, err := l.Reshape(append(slices.Clip(l.Shape[:kept]), layout.Size(l.Shape[kept:])))
	return view, err == nil
}

func transposed(l layout.Layout, order []int) layout.Layout {
	view := layout.Layout{Offset: l.Offset}
	for _, axis := range order {
		view.Shape, view.Strides = append(view.Shape, l.Shape[axis]), append(view.Strides, l.Strides[axis])
	}
	return view
}

func axesOf(l layout.Layout) []int {
	axes := make([]int, len(l.Shape))
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// inMemoryOrder sorts some axes from the longest stride to the shortest.
func inMemoryOrder(l layout.Layout, axes []int) []int {
	length := func(axis int) int { return max(l.Strides[axis], -l.Strides[axis]) }
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(length(b), length(a)) })
	return axes
}
