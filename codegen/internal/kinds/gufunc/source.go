package gufunc

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

//go:embed *.cu.tmpl
var files embed.FS

var (
	common = emit.NewSkeleton(files, "common.cu.tmpl")

	genericSkeleton  = common.With(files, "generic.cu.tmpl")
	directSkeleton   = common.With(files, "direct.cu.tmpl")
	unrolledSkeleton = common.With(files, "unrolled.cu.tmpl")
	stagedSkeleton   = common.With(files, "staged.cu.tmpl")
	windowedSkeleton = common.With(files, "windowed.cu.tmpl")
	groupSkeleton    = common.With(files, "group.cu.tmpl")
	splitSkeleton    = common.With(files, "split.cu.tmpl")
)

func (p *program) Source(chosen kind.Variant) (string, error) {
	d, source := p.newData(chosen), p.NewSource()
	writer := source.NewGufuncWriter()
	thread := threadBody{writer, p.loops, &d.variant, d.isGeneric, sharesOf(p.Body.Body)}
	var strategy emit.Strategy = &thread
	switch {
	case d.HasGroups:
		strategy = newGroupBody(thread)
	case d.WindowBytes > 0:
		strategy = &windowedBody{thread}
	}
	return source.Assemble(d.skeleton(), writer.Function(strategy, d.dims), d)
}

// data is what the skeletons see.
type data struct {
	kind.Data
	variant
	HasGroups               bool // several threads may share a core
	GroupThreads, LastStage int
	WindowBytes             int // for each warp

	isGeneric bool
	dims      []int // those that the body takes
	operands  []operand
}

// operand is an argument, and how a thread finds its core.
type operand struct {
	kind.ArgData
	Offset string // of the core, from the operand's first

	// The rest is for one that has core dimensions.
	Rank            int
	View            string // the value of its CoreView
	Elements, Pitch int    // of a core that is staged
}

func (p *program) newData(chosen kind.Variant) *data {
	planner := p.newPlanner()
	v, isTuned := chosen.(variant)
	params := planner.generic.Params
	if isTuned {
		params = planner.params(v)
	} else {
		v = variant{Wide: true, Warps: gpu.BlockSize / gpu.WarpSize}
		for i := range p.Args {
			v.Access[i] = Strided
		}
	}
	d := &data{
		Data:         p.NewData(params, v.Threads(), func(arg int) string { return v.Access[arg].String() }),
		variant:      v,
		HasGroups:    v.Scope != kind.ThreadScope || !isTuned && len(p.loops.Nests) > 0,
		GroupThreads: v.groupThreads(),
		LastStage:    len(p.loops.Stages.List) - 1,
		WindowBytes:  v.windowBytes(p.loops),
		isGeneric:    !isTuned,
		dims:         planner.usedDims(&v),
	}
	d.Table = planner.table()
	for i, array := range p.loops.Arrays {
		o := operand{ArgData: d.Args[i]}
		o.Offset = d.offset(&o)
		if array != nil {
			d.describeCore(&o, array)
		}
		d.operands = append(d.operands, o)
	}
	return d
}

func (d *data) skeleton() emit.Skeleton {
	switch {
	case d.isGeneric:
		return genericSkeleton
	case d.Split:
		return splitSkeleton
	case d.HasGroups:
		return groupSkeleton
	case d.WindowBytes > 0:
		return windowedSkeleton
	case len(d.Tiles()) > 0:
		return stagedSkeleton
	case d.Unroll > 1:
		return unrolledSkeleton
	}
	return directSkeleton
}

func (d *data) offset(o *operand) string {
	switch {
	case d.isGeneric:
		return fmt.Sprintf("args[%d].across.offset(axes, core)", o.Number)
	case d.isWindowed(o.Number):
		return "i64(core) * " + stepName(o.Stem, 0) // which holds past the last core too
	case d.Rank == 1:
		return "offset_t(core) * " + stepName(o.Stem, 0)
	}
	steps := make([]string, d.Rank)
	for axis := range steps {
		steps[axis] = stepName(o.Stem, axis)
	}
	return fmt.Sprintf("offset_of<%d>(core, axes, {%s})", d.Rank, strings.Join(steps, ", "))
}

func (d *data) describeCore(o *operand, array *ir.Array) {
	access := d.Access[o.Number]
	o.Rank = len(array.Shape)
	o.Elements = 1
	strides := make([]string, o.Rank)
	for axis, size := range slices.Backward(array.Shape) {
		switch {
		case d.isGeneric:
			strides[axis] = fmt.Sprintf("args[%d].strides[%d]", o.Number, axis)
		case axis < access.strides(o.Rank):
			strides[axis] = strideName(o.Stem, axis)
		default:
			strides[axis] = fmt.Sprint(o.Elements)
		}
		o.Elements *= int(d.constant(size))
	}
	o.Pitch = loops.Pitch(o.Elements, o.Size)

	fields := []string{o.Stem + "_ptr", "{" + strings.Join(strides, ", ") + "}"}
	switch {
	case access.inTile():
		fields[0] = o.Stem + "_tile.own_core()"
	case access == Windowed:
		fields = append(fields, stepName(o.Stem, 0))
	}
	o.View = "{" + strings.Join(fields, ", ") + "}"
}

// Threads picks between two that are embedded.
func (d *data) Threads() int { return d.Data.Threads }

// Divisors lists those of the loop over the cores.
func (d *data) Divisors() string { return kind.Divisors(0, int(d.Rank)) }

// BodyArgs lists what the body is called with.
func (d *data) BodyArgs() string {
	var args []string
	for _, o := range d.operands {
		if o.Array {
			args = append(args, o.Stem+"_view")
		} else {
			args = append(args, o.Stem+"_value")
		}
	}
	for _, dim := range d.dims {
		switch {
		case d.isGeneric:
			args = append(args, fmt.Sprintf("table->dims[%d]", dim))
		case d.isConstant(dim):
			args = append(args, fmt.Sprint(d.Sizes[dim]))
		default:
			args = append(args, dimName(dim))
		}
	}
	switch {
	case d.HasGroups:
		args = append(args, "group")
	case d.WindowBytes > 0:
		args = append(args, "rows")
	}
	if d.Faults {
		args = append(args, "status")
	}
	return strings.Join(args, ", ")
}

// These list the operands that a skeleton treats alike.

func (d *data) Pairs() []operand       { return where(d.operands, operand.IsPair) }
func (d *data) Coordinates() []operand { return where(d.operands, operand.isCoordinate) }
func (d *data) Arrays() []operand      { return where(d.operands, operand.isArray) }
func (d *data) Tiles() []operand       { return where(d.operands, operand.isInTile) }
func (d *data) TilesIn() []operand     { return where(d.Tiles(), operand.isIn) }
func (d *data) TilesOut() []operand    { return where(d.Tiles(), operand.isOut) }

func (d *data) numbers() []operand        { return where(d.operands, operand.isNumber) }
func (d *data) NumbersIn() []operand      { return where(d.numbers(), operand.isIn) }
func (d *data) NumbersOut() []operand     { return where(d.numbers(), operand.isOut) }
func (d *data) NumbersOnlyOut() []operand { return where(d.numbers(), operand.isOnlyOut) }

// InGlobalMemory lists those that a thread needs a pointer to its core of.
func (d *data) InGlobalMemory() []operand {
	return where(d.operands, func(o operand) bool {
		isPreloaded := d.Unroll > 1 && o.isNumber() && !o.Out
		return !o.Is("Scalar") && !o.isInTile() && !isPreloaded
	})
}

func where(operands []operand, keep func(operand) bool) []operand {
	return slices.DeleteFunc(slices.Clone(operands), func(o operand) bool { return !keep(o) })
}

func (o operand) isIn() bool         { return o.In }
func (o operand) isOut() bool        { return o.Out }
func (o operand) isOnlyOut() bool    { return !o.In }
func (o operand) isArray() bool      { return o.Array }
func (o operand) isCoordinate() bool { return o.IsCoordinate }
func (o operand) isInTile() bool     { return o.Is("Staged") || o.Is("Copied") }

// isNumber reports whether the operand is in memory, and its core is one element.
func (o operand) isNumber() bool { return !o.Array && !o.Is("Scalar") }

// IsAligned reports whether its tile is copied in vectors.
func (o operand) IsAligned() bool { return o.Is("Staged") }
