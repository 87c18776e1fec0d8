package emit

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
)

// RowBody is the body of a program that takes rows. It has the structs Core and Item, which hold
// what is known of a core and of one element, and a function for each slice of its schedule.
type RowBody struct {
	Text  string
	Steps map[*passes.Step]*Step
}

// RowOptions are what such a body depends on.
type RowOptions struct {
	Ascending    bool // threads meet a core's elements in the order of their positions
	Reciprocals  bool // a thread divides enough of them by one number to be worth its reciprocal
	MasksFetches bool // an Item says whether it is valid, and nothing is fetched for one that is not
}

// rowWriter spells a RowBody.
type rowWriter struct {
	*Source
	RowOptions
	folds  *folds
	steps  []*Step // those along a core
	stepOf map[*ir.Fold]*Step
	text   strings.Builder

	outliner *outliner
	parts    *sliceParts // nil unless the body is long
}

// RowBody writes a program that takes rows.
func (s *Source) RowBody(schedule *passes.Schedule, options RowOptions) RowBody {
	r := &rowWriter{Source: s, RowOptions: options, folds: newFolds(s.names), stepOf: map[*ir.Fold]*Step{}}
	r.folds.ascending = options.Ascending
	all := slicesOf(schedule)
	var blocks []*ir.Block
	for _, slice := range all {
		blocks = append(blocks, slice.Body)
	}
	r.outliner, r.parts = newOutliner(blocks...), newSliceParts(s.program, all)
	body := RowBody{Steps: map[*passes.Step]*Step{}}
	for _, scheduled := range schedule.Steps {
		body.Steps[scheduled] = r.addStep(scheduled)
	}
	for _, scheduled := range schedule.Across {
		body.Steps[scheduled] = r.defineStep(scheduled)
	}
	r.structs(schedule.Position)
	for _, step := range r.steps {
		r.stepFunctions(step)
	}
	for _, pass := range schedule.Passes {
		if pass.Emit != nil {
			r.outputFunction("emit", "const Core& core, Item& item", pass.Emit, true)
		}
	}
	if schedule.Finish != nil {
		r.outputFunction("finish", "Core& core", schedule.Finish, false)
	}
	body.Text = strings.TrimSuffix(r.folds.text.String()+r.text.String(), "\n")
	return body
}

// addStep defines one that goes along a core.
func (r *rowWriter) addStep(scheduled *passes.Step) *Step {
	step := r.defineStep(scheduled)
	r.steps = append(r.steps, step)
	for _, fold := range step.Folds {
		r.stepOf[fold] = step
	}
	return step
}

func (r *rowWriter) defineStep(scheduled *passes.Step) *Step {
	step := newStep(r.folds, scheduled)
	r.folds.text.WriteString(step.definition())
	return step
}

func (r *rowWriter) structs(hasPosition bool) {
	core := []string{"index_t core_size;"}
	if r.faults {
		core = append(core, "u32* status;")
	}
	var item []string
	if r.MasksFetches {
		item = append(item, "bool is_valid;")
	}
	if hasPosition {
		item = append(item, "index_t at_position;")
	}
	for _, arg := range r.program.Args {
		field := fieldType(arg) + " " + r.names.local(arg.Var) + ";"
		if arg.Array {
			item = append(item, field)
		} else {
			core = append(core, field)
		}
	}
	for _, step := range r.steps {
		field := step.Type + " " + step.Name + ";"
		item = append(item, field)
		if !step.Folds[0].Scan {
			core = append(core, field)
		}
	}
	fmt.Fprintf(&r.text, "struct Core {\n  %s\n};\n\n", strings.Join(core, "\n  "))
	fmt.Fprintf(&r.text, "struct Item {\n  %s\n};\n\n", strings.Join(item, "\n  "))
}

// fieldType returns the type of an argument's field. Terms that are folded across the cores are not rounded first.
func fieldType(arg ir.Arg) string {
	if arg.Across != nil {
		return computeType(arg.Across.Types[0])
	}
	return storedType(arg.Var.DType)
}

func (r *rowWriter) stepFunctions(step *Step) {
	if step.Start != nil {
		w := r.slice(step.Start, false)
		r.text.WriteString(w.function(step.Name+"_start", "const Core& core", step.Type+"& terms") + "\n")
	}
	w := r.slice(step.Terms, true)
	w.hoist("%s& terms = item.%s;", step.Type, step.Name)
	w.hoist("terms = %s::identity();", step.Type)
	r.text.WriteString(w.function(step.Name+"_terms", "const Core& core", "Item& item") + "\n")
}

// outputFunction writes one that ends with the outputs that are arrays, or with the others.
func (r *rowWriter) outputFunction(name, params string, slice *passes.Slice, arrays bool) {
	w := r.slice(slice, arrays)
	for _, arg := range r.program.Args {
		if arg.Out && arg.Array == arrays {
			w.line("%s = %s(%s);", r.field(arg), fieldType(arg), w.variable(arg.Var))
		}
	}
	r.text.WriteString(w.function(name, params) + "\n")
}

// slice returns a writer that has read a slice's inputs, and spelled its statements.
func (r *rowWriter) slice(slice *passes.Slice, ofItem bool) *bodyWriter {
	w := r.newWriter()
	if r.MasksFetches && ofItem {
		w.fetchMask = "item.is_valid"
	}
	if r.faults {
		w.line("u32* const status = core.status;")
	}
	read := func(v *ir.Var, from string) {
		if slice.Reads[v] {
			w.line("%s %s = %s;", computeType(v.DType), w.declare(v), from)
		}
	}
	read(r.program.Core.Length, "core.core_size")
	read(r.program.Core.Position, "item.at_position")
	for _, arg := range r.program.Args {
		read(arg.Var, r.field(arg))
	}
	if r.parts != nil {
		r.inParts(w, slice.Body)
	} else {
		w.stmt(slice.Body)
	}
	return w
}

func (r *rowWriter) newWriter() *bodyWriter {
	w := &bodyWriter{names: r.names, declared: map[*ir.Var]bool{}, folds: r.folds, stepOf: r.stepOf, outliner: r.outliner}
	w.sharesDivisors = r.Reciprocals && !r.program.FastMath && r.parts == nil
	return w
}

func (r *rowWriter) field(arg ir.Arg) string {
	if arg.Array {
		return "item." + r.names.local(arg.Var)
	}
	return "core." + r.names.local(arg.Var)
}

// rowResult spells a part of a reduction's last state, or of a scan's at the current element.
func (w *bodyWriter) rowResult(r *ir.Result) string {
	if param := w.results[*r]; param != "" {
		return param
	}
	owner := "core."
	if r.Fold.Scan {
		owner = "item."
	}
	step := w.stepOf[r.Fold]
	return partOf(r, step.stateIn(owner+step.Name, r.Fold))
}

// varies reports whether an expression may differ between the elements of a core.
func varies(x ir.Expr) (found bool) {
	ir.InspectExpr(x, func(x ir.Expr) bool {
		v, isVar := x.(*ir.Var)
		r, isResult := x.(*ir.Result)
		found = found || isVar && v.Array || isResult && r.Fold.Scan
		return !found
	})
	return found
}
