package render

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// bodyWriter spells the user's statements as the function body(), which every
// skeleton calls on one element of each operand.
type bodyWriter struct {
	names    *names
	text     strings.Builder
	depth    int
	declared map[*ir.Var]bool
	folds    *folds   // nil for an elementwise body
	hoisted  []string // declarations of variables first met inside a block or an expression
}

func renderBody(program *ir.Program, names *names, faults bool) string {
	w := &bodyWriter{names: names, declared: map[*ir.Var]bool{}}
	var params, stores, zeroings []string
	for _, arg := range program.Args {
		name, held, stored := names.local(arg.Var), heldType(arg.Var.DType), storedType(arg.Var.DType)
		w.declared[arg.Var] = true
		element := names.stem(arg.Var) + "_element"
		switch {
		case !arg.Out:
			params = append(params, held+" "+name)
		case held == stored:
			params, element = append(params, held+"& "+name), name
		default:
			params = append(params, stored+"& "+element)
			stores = append(stores, fmt.Sprintf("%s = %s(%s);", element, stored, name))
			if w.declared[arg.Var] = arg.In; arg.In {
				w.line("%s %s = %s;", held, name, element)
			}
		}
		if arg.Out && !arg.In && !arg.Kept {
			zeroings = append(zeroings, element+" = {};")
		}
	}
	if program.Masked {
		// Leaving before the stores keeps every bit, which converting a NaN and back might not.
		mask := names.local(program.Args[len(program.Args)-1].Var)
		w.line("if (!%s) { %s }", mask, strings.Join(append(zeroings, "return;"), " "))
	}
	if faults {
		params = append(params, "u32* status")
	}
	w.stmt(program.Body)
	for _, store := range stores {
		w.line("%s", store)
	}
	return w.function("body", params...)
}

// renderOperator spells a body as the function join() of a fold, which rounds no half type.
func renderOperator(program *ir.Program) string {
	w := &bodyWriter{names: newNames(program.Args), declared: map[*ir.Var]bool{}}
	var params []string
	for _, arg := range program.Args {
		cType := heldType(arg.Var.DType)
		if w.declared[arg.Var] = true; arg.Out {
			cType += "&"
		}
		params = append(params, cType+" "+w.names.local(arg.Var))
	}
	w.stmt(program.Body)
	return w.function("join", append(params, "u32* status")...)
}

func (w *bodyWriter) function(name string, params ...string) string {
	return fmt.Sprintf("__device__ __forceinline__ void %s(%s) {\n%s%s}\n", name, strings.Join(params, ", "), strings.Join(w.hoisted, ""), &w.text)
}

func (w *bodyWriter) line(format string, args ...any) {
	w.text.WriteString(strings.Repeat("  ", w.depth+1))
	fmt.Fprintf(&w.text, format+"\n", args...)
}

func (w *bodyWriter) variable(v *ir.Var) string {
	name := w.names.local(v)
	if !w.declared[v] {
		w.declared[v] = true
		w.hoisted = append(w.hoisted, fmt.Sprintf("  %s %s = {};\n", heldType(v.DType), name))
	}
	return name
}

func (w *bodyWriter) assignment(s *ir.Assign) string {
	return w.variable(s.Var) + " = " + w.expr(s.X).text
}

func (w *bodyWriter) stmt(stmt ir.Stmt) {
	switch s := stmt.(type) {
	case *ir.Block:
		for _, inner := range s.Stmts {
			w.stmt(inner)
		}
	case *ir.Assign:
		if w.depth == 0 && !w.declared[s.Var] {
			w.declared[s.Var] = true
			w.line("%s %s;", heldType(s.Var.DType), w.assignment(s))
		} else {
			w.line("%s;", w.assignment(s))
		}
	case *ir.If:
		w.line("if (%s) {", w.expr(s.Cond).text)
		w.nested(s.Then)
		if !isEmpty(s.Else) {
			w.line("} else {")
			w.nested(s.Else)
		}
		w.line("}")
	case *ir.Loop:
		w.loop(s)
	case *ir.Branch:
		if s.Break {
			w.line("break;")
		} else {
			w.line("continue;")
		}
	case *ir.Assert:
		w.line("if (!%s) return raise_fault(status, %d);", w.expr(s.Cond).within(atom), s.Fault)
	case *ir.Feed:
		w.feed(s)
	case *ir.Invoke:
		w.invoke(s)
	}
}

func (w *bodyWriter) feed(s *ir.Feed) {
	var parts []string
	for _, x := range s.Term {
		parts = append(parts, w.expr(x).text)
	}
	guard := ""
	if s.Where != nil {
		guard = "if (" + w.expr(s.Where).text + ") "
	}
	w.line("%sterms.%s = %s;", guard, w.folds.places[s.Fold].field, w.folds.term(s.Fold, parts))
}

func (w *bodyWriter) loop(s *ir.Loop) {
	var cond string
	if s.Cond != nil {
		cond = " " + w.expr(s.Cond).text
	}
	var post []string
	for _, step := range s.Post.Stmts {
		post = append(post, " "+w.assignment(step.(*ir.Assign)))
	}
	w.line("for (;%s;%s) {", cond, strings.Join(post, ","))
	w.nested(s.Body)
	w.line("}")
}

func (w *bodyWriter) nested(b *ir.Block) {
	w.depth++
	w.stmt(b)
	w.depth--
}

func isEmpty(b *ir.Block) bool {
	for _, s := range b.Stmts {
		if inner, ok := s.(*ir.Block); !ok || !isEmpty(inner) {
			return false
		}
	}
	return true
}
