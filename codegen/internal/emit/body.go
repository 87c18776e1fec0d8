package emit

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
	gufunc   *gufuncWriter

	sharesDivisors bool // whether a thread divides enough of a core's elements to be worth a reciprocal

	body     *ir.Block            // if it may be cut into parts
	uses     map[*ir.Var]int      // how often that has each variable
	outlines map[operation]string // in a long body, the function for each costly operation
	before   strings.Builder      // their definitions

	loopState
	labels int
	failed *ir.Var // see failure
}

func newBodyWriter(program *ir.Program, names *names) *bodyWriter {
	w := &bodyWriter{names: names, declared: map[*ir.Var]bool{}, body: program.Body}
	if isLong(program.Body) {
		w.outlines = map[operation]string{}
	}
	return w
}

// ElementBody writes an elementwise program as the function body, which takes one element of each operand.
func (s *Source) ElementBody() string {
	program := s.program
	w := newBodyWriter(program, s.names)
	params, stores := w.arguments(program)
	if s.faults {
		params = append(params, "u32* status")
	}
	w.stmt(program.Body)
	for _, store := range stores {
		w.line("%s", store)
	}
	return w.function("body", params...)
}

// arguments begins a body. It returns the parameters, and the statements that end it.
func (w *bodyWriter) arguments(program *ir.Program) (params, stores []string) {
	var zeroings []string
	for i, arg := range program.Args {
		name, held, stored := w.names.local(arg.Var), computeType(arg.Var.DType), storedType(arg.Var.DType)
		w.declared[arg.Var] = true
		element := w.names.stem(arg.Var) + "_element"
		switch {
		case arg.Array:
			params = append(params, fmt.Sprintf("Indexed<%s, %d> %s", w.gufunc.args[i].Pointee(), len(program.Gufunc.Arrays[i].Shape), name))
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
		mask := w.names.local(program.Mask())
		w.line("if (!%s) { %s }", mask, strings.Join(append(zeroings, "return;"), " "))
	}
	return params, stores
}

// renderOperator spells a body as the function join() of a fold, which rounds no half type.
func renderOperator(program *ir.Program) string {
	w := &bodyWriter{names: newNames(program.Args), declared: map[*ir.Var]bool{}}
	var params []string
	for _, arg := range program.Args {
		cType := computeType(arg.Var.DType)
		if w.declared[arg.Var] = true; arg.Out {
			cType += "&"
		}
		params = append(params, cType+" "+w.names.local(arg.Var))
	}
	w.stmt(program.Body)
	return w.function("join", append(params, "u32* status")...)
}

func (w *bodyWriter) function(name string, params ...string) string {
	return fmt.Sprintf("%s__device__ __forceinline__ void %s(%s) {\n%s%s}\n", &w.before, name, strings.Join(params, ", "), strings.Join(w.hoisted, ""), &w.text)
}

func (w *bodyWriter) line(format string, args ...any) {
	w.text.WriteString(strings.Repeat("  ", w.depth+1))
	fmt.Fprintf(&w.text, format+"\n", args...)
}

func (w *bodyWriter) variable(v *ir.Var) string {
	name := w.names.local(v)
	if !w.declared[v] {
		w.declared[v] = true
		w.hoisted = append(w.hoisted, fmt.Sprintf("  %s %s = {};\n", computeType(v.DType), name))
	}
	return name
}

func (w *bodyWriter) assignment(s *ir.Assign) string {
	return w.variable(s.Var) + " = " + w.expr(s.X).text
}

// run spells statements that are not blocks.
func (w *bodyWriter) run(stmts []ir.Stmt) {
	for len(stmts) > 0 {
		done := 1
		if n := w.gufunc.leadersStores(stmts); n > 1 {
			w.storeTogether(stmts[:n])
			done = n
		} else {
			w.stmt(stmts[0])
		}
		stmts = stmts[done:]
	}
}

func (w *bodyWriter) stmt(stmt ir.Stmt) {
	switch s := stmt.(type) {
	case *ir.Block:
		w.statements(s)
	case *ir.Assign:
		if w.depth == 0 && !w.declared[s.Var] {
			w.declared[s.Var] = true
			w.line("%s %s;", computeType(s.Var.DType), w.assignment(s))
		} else {
			w.line("%s;", w.assignment(s))
		}
	case *ir.If:
		w.line("if (%s) {", w.condition(s, s.Cond).text)
		w.nested(s.Then)
		if !isEmpty(s.Else) {
			w.line("} else {")
			w.nested(s.Else)
		}
		w.line("}")
	case *ir.Loop:
		w.loop(s)
	case *ir.Branch:
		switch {
		case s.Break:
			w.line("break;")
		case w.next != "":
			w.line("goto %s;", w.next)
		default:
			w.line("continue;")
		}
	case *ir.Assert:
		w.line("if (!%s) return raise_fault(status, %d);", w.condition(s, s.Cond).within(atom), s.Fault)
	case *ir.Feed:
		w.feed(s)
	case *ir.Range:
		w.counted(s)
	case *ir.Store:
		w.store(s)
	case *ir.Check:
		w.check(s)
	case *ir.Start:
		w.start(s)
	case *ir.Invoke:
		w.invoke(s)
	}
}

func (w *bodyWriter) feed(s *ir.Feed) {
	var parts []string
	for _, x := range s.Term {
		parts = append(parts, w.expr(x).text)
	}
	if w.gufunc != nil {
		w.tally(s, w.folds.term(s.Fold, parts))
		return
	}
	guard := ""
	if s.Where != nil {
		guard = "if (" + w.expr(s.Where).text + ") "
	}
	w.line("%sterms.%s = %s;", guard, w.folds.places[s.Fold].field, w.folds.term(s.Fold, parts))
}

func (w *bodyWriter) nested(b *ir.Block) { w.indented(func() { w.stmt(b) }) }

func (w *bodyWriter) indented(write func()) {
	w.depth++
	write()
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
