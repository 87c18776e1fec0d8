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
	folds    *folds             // nil for an elementwise body
	stepOf   map[*ir.Fold]*Step // for a body that takes rows
	hoisted  []string           // declarations of variables first met inside a block or an expression
	gufunc   *GufuncWriter      // nil for any other body

	sharesDivisors bool   // whether a thread divides enough of a core's elements to be worth a reciprocal
	fetchMask      string // if set, what must also be true for a fetch to read anything

	body     *ir.Block       // if it may be cut into parts
	uses     map[*ir.Var]int // how often that has each variable
	foldUses map[*ir.Fold]int
	stored   []*ir.Var // the outputs that are converted and stored after it
	outliner *outliner
	before   strings.Builder      // the definitions of the functions that it calls
	results  map[ir.Result]string // the parameters that a part of a slice has them in

	loopState
	labels int
	failed *ir.Var // see failure
}

func newBodyWriter(program *ir.Program, names *names) *bodyWriter {
	return &bodyWriter{names: names, declared: map[*ir.Var]bool{}, body: program.Body, outliner: newOutliner(program.Body)}
}

// ElementBody writes an elementwise program as the function body, which takes one element of each operand.
func (s *Source) ElementBody() string { return s.ElementBodyWith("u32*") }

// ElementBodyWith is [Source.ElementBody] for a status of another C type, which converts to the usual one.
func (s *Source) ElementBodyWith(statusType string) string {
	program := s.program
	w := newBodyWriter(program, s.names)
	params, stores := w.arguments(program)
	if s.faults {
		params = append(params, statusType+" status")
	}
	w.stmt(program.Body)
	w.lines(stores)
	return w.function("body", params...)
}

// arguments begins a body. It returns the parameters, and the statements that end it.
func (w *bodyWriter) arguments(program *ir.Program) (params, stores []string) {
	var zeroings []string
	for i, arg := range program.Args {
		name := w.declare(arg.Var)
		computed, stored := computeType(arg.Var.DType), storedType(arg.Var.DType)
		element := w.names.stem(arg.Var) + "_element"
		switch {
		case arg.Array:
			params = append(params, w.arrayType(program.Gufunc.Arrays[i])+" "+name)
		case !arg.Out:
			params = append(params, computed+" "+name)
		case computed == stored:
			params = append(params, computed+"& "+name)
			element = name
		default:
			params = append(params, stored+"& "+element)
			stores = append(stores, fmt.Sprintf("%s = %s(%s);", element, stored, name))
			w.stored = append(w.stored, arg.Var)
			w.declared[arg.Var] = arg.In
			if arg.In {
				w.line("%s %s = %s;", computed, name, element)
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

// renderOperator spells a body as the function apply() of a fold, which rounds no half type.
func renderOperator(program *ir.Program) string {
	w := &bodyWriter{names: newNames(program.Args), declared: map[*ir.Var]bool{}}
	var params []string
	for _, arg := range program.Args {
		cType := computeType(arg.Var.DType)
		if arg.Out {
			cType += "&"
		}
		params = append(params, cType+" "+w.declare(arg.Var))
	}
	w.stmt(program.Body)
	return w.function("apply", append(params, "u32* status")...)
}

func (w *bodyWriter) function(name string, params ...string) string {
	heading := fmt.Sprintf("__device__ __forceinline__ void %s(%s)", name, strings.Join(params, ", "))
	return w.before.String() + heading + " {\n" + strings.Join(w.hoisted, "") + w.text.String() + "}\n"
}

func (w *bodyWriter) indent() string { return strings.Repeat("  ", w.depth+1) }

func (w *bodyWriter) line(format string, args ...any) {
	w.text.WriteString(w.indent())
	fmt.Fprintf(&w.text, format+"\n", args...)
}

func (w *bodyWriter) lines(list []string) {
	for _, text := range list {
		w.line("%s", text)
	}
}

// hoist adds a declaration to the top of the function.
func (w *bodyWriter) hoist(format string, args ...any) {
	w.hoisted = append(w.hoisted, "  "+fmt.Sprintf(format, args...)+"\n")
}

// declare names a variable whose declaration the caller writes.
func (w *bodyWriter) declare(v *ir.Var) string {
	w.declared[v] = true
	return w.names.local(v)
}

// variable names one, and declares it if need be.
func (w *bodyWriter) variable(v *ir.Var) string {
	if !w.declared[v] {
		w.hoist("%s %s = {};", computeType(v.DType), w.declare(v))
	}
	return w.names.local(v)
}

func (w *bodyWriter) assignment(s *ir.Assign) string {
	return w.variable(s.Var) + " = " + w.expr(s.X).text
}

// run spells statements that are not blocks.
func (w *bodyWriter) run(stmts []ir.Stmt) {
	for len(stmts) > 0 {
		done := 0
		if w.gufunc != nil {
			done = w.gufunc.strategy.Intercept(stmts)
		}
		if done == 0 {
			w.stmt(stmts[0])
			done = 1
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
		case w.continueLabel != "":
			w.line("goto %s;", w.continueLabel)
		default:
			w.line("continue;")
		}
	case *ir.Assert:
		w.line("if (!%s) return raise_fault(status, %d);", w.condition(s, s.Cond).within(atom), s.Fault)
	case *ir.Feed:
		w.feed(s)
	case *ir.Range:
		w.countedLoop(s)
	case *ir.Store:
		w.store(s, "")
	case *ir.Check:
		w.check(s)
	case *ir.Start:
		w.gufunc.start(s.Fold)
	case *ir.Invoke:
		w.invoke(s)
	}
}

func (w *bodyWriter) feed(s *ir.Feed) {
	if w.gufunc != nil {
		w.gufunc.Feed(s, "")
		return
	}
	term, cond := w.term(s), ""
	if s.Where != nil {
		cond = w.expr(s.Where).text
	}
	w.line("%s%s", guard(cond), w.stepOf[s.Fold].assign("terms", s.Fold, term))
}

// term spells the state that has just the term which is fed.
func (w *bodyWriter) term(s *ir.Feed) string { return w.folds.term(s.Fold, w.exprs(s.Term)) }

// guard spells what goes before a statement that needs a condition, if that is not empty.
func guard(cond string) string {
	if cond == "" {
		return ""
	}
	return "if (" + cond + ") "
}

func (w *bodyWriter) nested(b *ir.Block) { w.indented(func() { w.stmt(b) }) }

func (w *bodyWriter) indented(write func()) {
	w.depth++
	write()
	w.depth--
}

func isEmpty(b *ir.Block) bool { return len(b.Flat()) == 0 }
