package emit

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
)

// coreBody spells the body of a kernel that has a core dimension: the structs Core and Item,
// which hold what is known of a core and of one element, and a function for each slice.
type coreBody struct {
	*ir.Program
	names                  *names
	folds                  *folds
	faults, sharesDivisors bool
	text                   strings.Builder
}

// RowOptions are what the body of a program that takes rows depends on.
type RowOptions struct {
	Ascending   bool // threads meet a core's elements in the order of their positions
	Reciprocals bool // a thread divides enough of them by one number to be worth its reciprocal
}

// RowBody writes such a program as the states of its folds, and a function for each slice of its schedule.
func (s *Source) RowBody(schedule *passes.Schedule, options RowOptions) string {
	b := &coreBody{Program: s.program, names: s.names, folds: newFolds(schedule, options.Ascending), faults: s.faults}
	b.sharesDivisors = options.Reciprocals && !s.program.FastMath
	b.text.WriteString(b.folds.text.String())
	b.structs(schedule)
	for i, step := range schedule.Steps {
		if step.Start != nil {
			b.function(fmt.Sprint("start_", i), fmt.Sprintf("const Core& core, Step%d& terms", i), step.Start, nil)
		}
		b.function(fmt.Sprint("terms_", i), "const Core& core, Item& item", step.Terms, func(w *bodyWriter) {
			w.hoisted = append([]string{fmt.Sprintf("  Step%d& terms = item.step_%[1]d = Step%[1]d::identity();\n", i)}, w.hoisted...)
		})
	}
	if last := len(schedule.Passes) - 1; last >= 0 && schedule.Passes[last].Emit != nil {
		b.function("emit", "const Core& core, Item& item", schedule.Passes[last].Emit, func(w *bodyWriter) { b.store(w, true) })
	}
	if schedule.Finish != nil {
		b.function("finish", "Core& core", schedule.Finish, func(w *bodyWriter) { b.store(w, false) })
	}
	return strings.TrimSuffix(b.text.String(), "\n")
}

func (b *coreBody) structs(schedule *passes.Schedule) {
	core, item := []string{"index_t core_size;"}, []string{}
	if b.faults {
		core = append(core, "u32* status;")
	}
	if schedule.Position {
		item = append(item, "index_t at_position;")
	}
	for _, arg := range b.Args {
		if field := storedType(arg.Var.DType) + " " + b.names.local(arg.Var) + ";"; arg.Array {
			item = append(item, field)
		} else {
			core = append(core, field)
		}
	}
	for i, step := range schedule.Steps {
		field := fmt.Sprintf("Step%d step_%[1]d;", i)
		if item = append(item, field); !step.Folds[0].Scan {
			core = append(core, field)
		}
	}
	fmt.Fprintf(&b.text, "struct Core {\n  %s\n};\n\nstruct Item {\n  %s\n};\n\n", strings.Join(core, "\n  "), strings.Join(item, "\n  "))
}

func (b *coreBody) field(arg ir.Arg) string {
	if arg.Array {
		return "item." + b.names.local(arg.Var)
	}
	return "core." + b.names.local(arg.Var)
}

// function spells a slice, and then lets end add to it.
func (b *coreBody) function(name, params string, slice *passes.Slice, end func(*bodyWriter)) {
	w := &bodyWriter{names: b.names, declared: map[*ir.Var]bool{}, folds: b.folds, sharesDivisors: b.sharesDivisors}
	if b.faults {
		w.line("u32* const status = core.status;")
	}
	read := func(v *ir.Var, from string) {
		if w.declared[v] = slice.Reads[v]; w.declared[v] {
			w.line("%s %s = %s;", computeType(v.DType), b.names.local(v), from)
		}
	}
	read(b.Core.Length, "core.core_size")
	read(b.Core.Position, "item.at_position")
	for _, arg := range b.Args {
		read(arg.Var, b.field(arg))
	}
	if w.stmt(slice.Body); end != nil {
		end(w)
	}
	b.text.WriteString(w.function(name, params) + "\n")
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

// store ends a function with the outputs that are arrays, or with the others.
func (b *coreBody) store(w *bodyWriter, arrays bool) {
	for _, arg := range b.Args {
		if arg.Out && arg.Array == arrays {
			w.line("%s = %s(%s);", b.field(arg), storedType(arg.Var.DType), w.variable(arg.Var))
		}
	}
}
