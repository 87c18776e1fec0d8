package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// GufuncWriter writes the body of a program that takes whole cores. By itself it spells each statement
// for one thread. A [Strategy] uses its methods to write those that depend on how the threads are arranged.
type GufuncWriter struct {
	body     *bodyWriter
	source   *Source
	args     []Arg
	strategy Strategy
	isInPart map[*ir.Fold]bool // whose accumulator a part of a long body declares

	// Aliases has the arrays that are reached through something else, by its name. It takes the same indices.
	Aliases map[*ir.Array]string
}

// Strategy is an arrangement of the threads that run a gufunc's body.
type Strategy interface {
	// Params lists what the body takes besides its arguments and their dimensions.
	Params() []string
	// WriteBody writes the whole body.
	WriteBody(body *ir.Block)
	// Intercept may write the first few of some statements, and returns how many.
	// If that is none, the first is spelled for one thread.
	Intercept(stmts []ir.Stmt) int
	// MayReturn reports whether what it writes for a block may return from the body.
	MayReturn(block *ir.Block) bool
	// Passed lists what a part of a long body takes by value, of what Params has.
	Passed() []Passed
}

// Passed is a parameter of a part of a long body. Capturing by reference instead hides a constant from
// the compiler, which then takes several times as long.
type Passed struct {
	Param, Arg  string
	Declaration string // that the part starts with, if any
}

// NewGufuncWriter starts on the body. [GufuncWriter.Function] writes it.
func (s *Source) NewGufuncWriter() *GufuncWriter {
	g := &GufuncWriter{
		body:     newBodyWriter(s.program, s.names),
		source:   s,
		args:     Args(s.program),
		isInPart: map[*ir.Fold]bool{},
		Aliases:  map[*ir.Array]string{},
	}
	g.body.gufunc = g
	g.body.folds = newFolds(s.names)
	return g
}

// Function returns the function body(), after the states of its folds. It takes the sizes
// of some dimensions, which must be all that it needs.
func (g *GufuncWriter) Function(strategy Strategy, dims []int) string {
	g.strategy = strategy
	w, program := g.body, g.source.program
	params, stores := w.arguments(program)
	for dim, symbol := range program.Gufunc.Dims {
		name := w.declare(symbol.Var)
		if slices.Contains(dims, dim) {
			params = append(params, "i64 "+name)
		}
	}
	params = append(params, strategy.Params()...)
	if g.source.faults {
		params = append(params, "u32* status")
	}
	strategy.WriteBody(program.Body)
	w.lines(stores)
	return w.folds.text.String() + w.function("body", params...)
}

// Line writes one, indented.
func (g *GufuncWriter) Line(format string, args ...any) { g.body.line(format, args...) }

// LineOnce writes a line, unless it would repeat the last one.
func (g *GufuncWriter) LineOnce(text string) {
	if !strings.HasSuffix(g.body.text.String(), g.body.indent()+text+"\n") {
		g.Line("%s", text)
	}
}

// Pragma writes one.
func (g *GufuncWriter) Pragma(text string) { g.body.text.WriteString("#pragma " + text + "\n") }

// Indented indents what write writes.
func (g *GufuncWriter) Indented(write func()) { g.body.indented(write) }

// Braces puts what write writes in braces, after a heading such as "if (a)".
func (g *GufuncWriter) Braces(heading string, write func()) {
	g.Line("%s {", heading)
	g.Indented(write)
	g.Line("}")
}

// Block writes some statements.
func (g *GufuncWriter) Block(block *ir.Block) { g.body.statements(block) }

// For writes a counted loop as C's.
func (g *GufuncWriter) For(loop *ir.Range) { g.body.countedLoop(loop) }

// Lambda writes an iteration as the body of a lambda, and ends the call that takes that.
func (g *GufuncWriter) Lambda(body, post *ir.Block) {
	g.body.labelledIteration(body, post, true)
	g.Line("});")
}

// Iteration writes the inside of a loop whose heading the caller writes.
func (g *GufuncWriter) Iteration(body *ir.Block) { g.body.iteration(body, &ir.Block{}) }

// Diverged is for code that only some of a group's threads run. Only one would hear of
// a weak integer's failure in there, and it must not leave a loop that the others stay in.
func (g *GufuncWriter) Diverged(write func()) {
	outer := g.body.failed
	g.body.failed = nil
	write()
	g.body.failed = outer
}

// Store writes one that is made only if a condition holds, unless that is empty.
func (g *GufuncWriter) Store(s *ir.Store, cond string) { g.body.store(s, cond) }

// Feed adds a term to an accumulator, likewise.
func (g *GufuncWriter) Feed(s *ir.Feed, cond string) {
	g.Line("%s%s.add(%s);", guard(cond), g.Accumulator(s.Fold), g.body.term(s))
}

// Accumulator names that of a fold which has started.
func (g *GufuncWriter) Accumulator(fold *ir.Fold) string { return g.body.folds.declare(fold).name }

func (g *GufuncWriter) declareAccumulator(fold *ir.Fold) string {
	state := g.body.folds.declare(fold)
	return fmt.Sprintf("Accumulator<%s, %t> %s;", state.cType, addsFloats(fold), state.name)
}

func (g *GufuncWriter) start(fold *ir.Fold) {
	state := g.body.folds.declare(fold)
	if !g.isInPart[fold] {
		g.body.hoist("%s", g.declareAccumulator(fold))
	}
	if g.source.faults {
		g.Line("%s.start(%s, status);", state.name, identity(fold))
	} else {
		g.Line("%s.start(%s);", state.name, identity(fold))
	}
}

// addsFloats reports whether a fold is a reduction whose rounding errors grow with its length.
func addsFloats(fold *ir.Fold) bool {
	neutral := fold.Neutral
	startsAtZero := neutral != nil && neutral.DType.Kind() >= dtype.Float && neutral.Float == 0
	return fold.Kind == ir.Moments || startsAtZero && !fold.Scan
}

// Counter names a loop's counter, which the caller declares.
func (g *GufuncWriter) Counter(loop *ir.Range) string { return g.body.declare(loop.Counter.Var) }

// Arg describes the argument that an array is the core of.
func (g *GufuncWriter) Arg(array *ir.Array) Arg { return g.args[array.Arg] }

// Integer spells a size or an index.
func (g *GufuncWriter) Integer(a ir.Affine) string { return g.body.affine(a).text }

// Factor is [GufuncWriter.Integer] for an operand of a product.
func (g *GufuncWriter) Factor(a ir.Affine) string { return g.body.affine(a).within(product) }
