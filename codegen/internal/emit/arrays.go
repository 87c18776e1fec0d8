package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file spells a gufunc's body: its indices, its accesses and its folds.

// CoreOptions are what the body of a program that takes whole cores depends on.
type CoreOptions struct {
	Loops     *loops.Body
	Sizes     []int64 // of the dimensions that are constants, and 0 for the others
	IsGeneric bool

	HasCrew           bool   // several threads share a core
	Split             bool   // several blocks do
	ByWarps, ByBlocks uint32 // see loops.ParallelNest
	// IsWindowed, if any argument has a window, says which.
	IsWindowed func(arg int) bool
}

// gufuncWriter is what a bodyWriter has besides for one.
type gufuncWriter struct {
	CoreOptions
	args    []Arg
	tallies map[*ir.Fold]string
	open    map[*ir.Fold]bool    // those whose site is being written
	windows map[*ir.Array]string // of the loop that is being written
	crew    string               // that runs the statement being written, or "" for one thread
}

// CoreBody writes such a program as the function body.
func (s *Source) CoreBody(options CoreOptions) string {
	program, names := s.program, s.names
	w := newBodyWriter(program, names)
	w.folds = &folds{places: map[*ir.Fold]foldPlace{}, types: map[string]string{}}
	w.gufunc = &gufuncWriter{
		CoreOptions: options, args: Args(program), tallies: map[*ir.Fold]string{}, open: map[*ir.Fold]bool{},
	}
	params, stores := w.arguments(program)
	for _, dim := range program.Gufunc.Dims {
		params, w.declared[dim.Var] = append(params, "i64 "+names.local(dim.Var)), true
	}
	switch {
	case options.HasCrew:
		params, w.gufunc.crew = append(params, "const Crew& crew"), "crew"
		w.stmt(program.Body)
	case options.IsWindowed != nil:
		params = append(params, "const Rows& rows")
		w.withWindows(program)
	default:
		w.stmt(program.Body)
	}
	for _, store := range stores {
		w.line("%s", store)
	}
	body := w.function("body", append(params, "u32* status")...)
	return w.folds.text.String() + body
}

func (w *bodyWriter) affine(a ir.Affine) code {
	if a.IsConst() && a.Const >= 0 {
		return code{strconv.FormatInt(a.Const, 10), atom}
	}
	var text strings.Builder
	add := func(times int64, term string) {
		switch {
		case times < 0 && text.Len() == 0:
			text.WriteString("-")
		case times < 0:
			text.WriteString(" - ")
		case text.Len() > 0:
			text.WriteString(" + ")
		}
		text.WriteString(term)
	}
	for _, t := range a.Terms {
		if times := max(t.Times, -t.Times); times == 1 {
			add(t.Times, w.symbol(t.Symbol))
		} else {
			add(t.Times, fmt.Sprint(uint64(times), " * ", w.symbol(t.Symbol)))
		}
	}
	if a.Const != 0 || a.IsConst() {
		add(a.Const, strconv.FormatUint(uint64(max(a.Const, -a.Const)), 10))
	}
	if strings.ContainsAny(text.String(), " -") {
		return code{text.String(), sum}
	}
	return code{text.String(), atom}
}

var symbolFunctions = map[ir.SymbolKind]string{ir.Min: "int_min<i64>", ir.Max: "int_max<i64>", ir.Quotient: "quotient_of", ir.Wrapped: "from_end"}

func (w *bodyWriter) symbol(s *ir.Symbol) string {
	if s.Var != nil {
		return w.variable(s.Var)
	}
	return call(symbolFunctions[s.Kind], w.affine(s.A).text, w.affine(s.B).text).text
}

// element spells an access, and the condition for making it, if any.
func (w *bodyWriter) element(a *ir.Access) (place, cond string) {
	index := make([]string, len(a.Index))
	for axis := range index {
		index[axis] = w.affine(a.Index[axis]).text
	}
	var conds []string
	for _, s := range a.CheckedSymbols() {
		conds = append(conds, w.symbol(s)+" >= 0")
	}
	cond, name := strings.Join(slices.Compact(conds), " && "), w.names.local(a.Array.Var)
	if window := w.gufunc.windows[a.Array]; window != "" {
		name = window
	}
	if a.Array.Arg >= 0 {
		return call(name, index...).text, cond
	}
	if !w.declared[a.Array.Var] {
		var sizes strings.Builder
		for _, size := range a.Array.Shape {
			fmt.Fprintf(&sizes, "[%d]", max(size.Const, 1))
		}
		w.declared[a.Array.Var], w.hoisted = true, append(w.hoisted, fmt.Sprintf("  %s %s%s;\n", computeType(a.Array.Var.DType), name, &sizes))
	}
	return name + "[" + strings.Join(index, "][") + "]", cond
}

func (w *bodyWriter) load(e *ir.Load) code {
	place, cond := w.element(&e.Access)
	held := computeType(e.DType)
	if held != storedType(e.DType) && e.Array.Arg >= 0 {
		place = cast(held, code{place, atom}).text
	}
	if cond != "" {
		return code{fmt.Sprintf("%s ? %s : %s{}", cond, place, held), loose}
	}
	return code{place, atom}
}

func (w *bodyWriter) store(s *ir.Store) {
	place, cond := w.element(&s.Access)
	x, g := w.expr(s.X).text, w.gufunc
	if stored := storedType(s.Array.Var.DType); stored != computeType(s.Array.Var.DType) && s.Array.Arg >= 0 {
		x = call(stored, x).text
	}
	conds := []string{cond}
	if g.crew != "" && s.Array.Arg >= 0 {
		conds = append(conds, g.isLeader(s))
	}
	if cond = strings.Join(slices.DeleteFunc(conds, func(c string) bool { return c == "" }), " && "); cond != "" {
		place = "if (" + cond + ") " + place
	}
	defer w.apart(s)()
	w.line("%s = %s;", place, x)
}

// isLeader spells the condition for being the one of a crew that makes a store.
func (g *gufuncWriter) isLeader(s ir.Stmt) string {
	if g.isStaged() {
		return fmt.Sprint(g.crew, ".leads() && crew.stage == ", g.Loops.Stages.Of[s])
	}
	return g.crew + ".leads()"
}

// leadersStores counts the first statements that the same thread stores, with no need for the others to wait.
func (g *gufuncWriter) leadersStores(stmts []ir.Stmt) (n int) {
	for ; g != nil && g.crew != "" && n < len(stmts); n++ {
		s, isStore := stmts[n].(*ir.Store)
		if !isStore || s.Array.Arg < 0 || g.Loops.ReadByAll[s.Array] || g.isLeader(s) != g.isLeader(stmts[0]) {
			break
		}
	}
	return n
}

// storeTogether has one branch, which compiles several times as fast as one for each store.
func (w *bodyWriter) storeTogether(stores []ir.Stmt) {
	g, crew := w.gufunc, w.gufunc.crew
	w.line("if (%s) {", g.isLeader(stores[0]))
	g.crew = ""
	w.indented(func() { w.run(stores) })
	g.crew = crew
	w.line("}")
}

func (w *bodyWriter) checkIndex(e *ir.CheckIndex) code {
	return call("checked_index<"+computeType(e.X.Type())+">", w.expr(e.X).text, w.affine(e.Size).text, "status", fmt.Sprint(e.Fault))
}

func (w *bodyWriter) check(s *ir.Check) {
	var broken []string
	for _, a := range s.Holds {
		broken = append(broken, w.affine(a).text+" < 0")
	}
	w.line("if (%s) raise_detailed(status, %d, %s, %s);", strings.Join(broken, " || "), s.Fault, w.affine(s.Details[0]).text, w.affine(s.Details[1]).text)
}

func (w *bodyWriter) start(s *ir.Start) {
	fold, g := s.Fold, w.gufunc
	state := w.folds.stateType(fold)
	neutral := fold.Neutral
	adds := fold.Kind == ir.Moments || !fold.Scan && neutral != nil && neutral.DType.Kind() >= dtype.Float && neutral.Float == 0
	g.tallies[fold], w.folds.places[fold] = fmt.Sprint("fold_", len(g.tallies)), foldPlace{cType: state}
	w.hoisted = append(w.hoisted, fmt.Sprintf("  Tally<%s, %t> %s;\n", state, adds, g.tallies[fold]))
	w.line("%s.start(%s, status);", g.tallies[fold], none(fold))
}

func (w *bodyWriter) tally(s *ir.Feed, term string) {
	guard, g := "", w.gufunc
	if g.crew != "" && g.open[s.Fold] {
		guard = "if (" + g.crew + ".leads()) "
	}
	w.line("%s%s.add(%s);", guard, g.tallies[s.Fold], term)
}
