package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// String returns the program as text for people to read: its arguments, its folds and its body.
// Variables and folds that share a name are told apart by a number, as t and t.2 are.
func (p *Program) String() string { return p.print(newPrinter()) }

// Outline is [Program.String] with numbers for names, so that programs which do the same have the same.
func (p *Program) Outline() string {
	w := newPrinter()
	w.isAnonymous = true
	return p.print(w)
}

func (p *Program) print(w *printer) string {
	w.program("program", p)
	if p.CUDA != nil {
		w.cuda(p.CUDA)
	}
	return strings.Join(w.lines, "\n") + "\n"
}

type printer struct {
	lines []string
	depth int

	names       map[any]string // of each *Var and *Fold
	isAnonymous bool
	counts      map[string]int // how many of those have each name
}

func newPrinter() *printer { return &printer{names: map[any]string{}, counts: map[string]int{}} }

func (w *printer) line(format string, args ...any) {
	w.lines = append(w.lines, strings.Repeat("  ", w.depth)+fmt.Sprintf(format, args...))
}

// section prints a header, and what inside prints indented under it.
func (w *printer) section(header string, inside func()) {
	w.line("%s:", header)
	w.depth++
	inside()
	w.depth--
}

// name returns the one name that a variable or a fold has throughout the text.
func (w *printer) name(owner any, wanted string) string {
	if name, ok := w.names[owner]; ok {
		return name
	}
	name := strings.ReplaceAll(wanted, " ", "_")
	if w.isAnonymous {
		name = "v"
	}
	w.counts[name]++
	if n := w.counts[name]; n > 1 {
		name += "." + strconv.Itoa(n)
	}
	w.names[owner] = name
	return name
}

func (w *printer) variable(v *Var) string { return w.name(v, v.Name) }

func (w *printer) fold(f *Fold) string { return w.name(f, f.Name) }

func (w *printer) program(title string, p *Program) {
	switch {
	case p.Core != nil:
		title = fmt.Sprintf("row %s, at %s of %s", title, w.variable(p.Core.Position), w.variable(p.Core.Length))
	case p.Gufunc != nil:
		title = "gufunc " + title
	case p.Ordered != nil:
		title = "ordering " + title
	default:
		title = "elementwise " + title
	}
	w.section(title+flag(p.FastMath, "fast math"), func() {
		for i := range p.Args {
			w.arg(p, i)
		}
		if p.Body == nil {
			return
		}
		for _, arg := range p.Args {
			if arg.Across != nil {
				w.declareFold(arg.Across)
			}
		}
		for _, f := range foldsOf(p.Body) {
			w.declareFold(f)
		}
		if p.Ordered != nil {
			w.ordered(p.Ordered)
			return
		}
		w.block("body", p.Body)
	})
}

// flag returns a word for the end of a line, if it applies.
func flag(applies bool, word string) string {
	if applies {
		return ", " + word
	}
	return ""
}

func (w *printer) arg(p *Program, i int) {
	arg := p.Args[i]
	direction := "in"
	switch {
	case arg.In && arg.Out:
		direction = "inout"
	case arg.Out:
		direction = "out"
	}
	var shape string
	switch {
	case arg.Array && p.Gufunc != nil:
		shape = "[" + join(p.Gufunc.Arrays[i].Shape, w.affine) + "]"
	case arg.Array && p.Core != nil:
		shape = "[" + w.variable(p.Core.Length) + "]"
	}
	flags := flag(arg.Coordinate, "coordinate") +
		flag(arg.Array && p.Ordered != nil, "along the row") +
		flag(p.Masked && arg.Var == p.Mask(), "mask") +
		flag(arg.Pointer, "address") +
		flag(arg.Kept, "kept where masked") +
		flag(p.Core != nil && p.Core.Indices == i && i > 0, "start indices")
	if arg.Across != nil {
		flags += ", folded across the rows by " + w.fold(arg.Across)
	}
	w.line("%s %s: %s%s%s", direction, w.variable(arg.Var), arg.Var.DType, shape, flags)
}

// foldsOf returns those that a body starts or feeds, in the order of their first statements.
func foldsOf(body *Block) (folds []*Fold) {
	seen := map[*Fold]bool{nil: true}
	Walk(body, func(stmt Stmt) bool {
		var f *Fold
		switch s := stmt.(type) {
		case *Start:
			f = s.Fold
		case *Feed:
			f = s.Fold
		}
		if !seen[f] {
			seen[f] = true
			folds = append(folds, f)
		}
		return true
	})
	return folds
}

var (
	foldKindNames = [...]string{ByOperator: "operator", ArgMin: "argmin", ArgMax: "argmax", Moments: "moments"}
	orderNames    = [...]string{AnyOrder: "in any order", InOrder: "in order", FromLeft: "from the left"}
)

func (w *printer) declareFold(f *Fold) {
	verb := "reduction"
	if f.Scan {
		verb = "scan"
	}
	types := make([]string, len(f.Types))
	for i, t := range f.Types {
		types[i] = t.String()
	}
	header := fmt.Sprintf("%s %s by %s, %s", verb, w.fold(f), foldKindNames[f.Kind], orderNames[f.Order])
	w.section(header, func() {
		w.line("state (%s)%s", strings.Join(types, ", "), flag(f.Narrow, "narrow terms"))
		if f.Neutral != nil {
			w.line("neutral %s", constText(f.Neutral))
		}
		if f.Operator != nil {
			inner := newPrinter() // since its variables are apart from the body's
			inner.depth = w.depth
			inner.program("operator", f.Operator)
			w.lines = append(w.lines, inner.lines...)
		}
	})
}

func (w *printer) cuda(c *CUDA) {
	w.quote("CUDA C preamble", c.Preamble)
	w.quote("CUDA C body", c.Body)
}

func (w *printer) quote(header, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	w.section(header, func() {
		for line := range strings.Lines(text) {
			w.line("%s", strings.TrimRight("| "+line, " \t\r\n"))
		}
	})
}

// block prints statements under a header.
func (w *printer) block(header string, b *Block) {
	w.section(header, func() {
		if len(b.Flat()) == 0 {
			w.line("pass")
		}
		w.stmt(b)
	})
}

// optionalBlock is block, but prints nothing for no statements.
func (w *printer) optionalBlock(header string, b *Block) {
	if len(b.Flat()) > 0 {
		w.block(header, b)
	}
}

func (w *printer) stmt(stmt Stmt) {
	switch s := stmt.(type) {
	case *Block:
		for _, inner := range s.Stmts {
			w.stmt(inner)
		}
	case *Assign:
		w.line("%s", w.assignment(s))
	case *Store:
		w.line("%s: %s = %s", w.access(s.Access), s.Array.Var.DType, w.expr(s.X))
	case *If:
		w.block("if "+w.expr(s.Cond), s.Then)
		w.optionalBlock("else", s.Else)
	case *Loop:
		w.loop(s)
	case *Range:
		w.countedLoop(s)
	case *Branch:
		if s.Break {
			w.line("break")
		} else {
			w.line("continue")
		}
	case *Assert:
		w.line("assert %s, fault %d", w.expr(s.Cond), s.Fault)
	case *Check:
		holds := join(s.Holds, func(a Affine) string { return w.affine(a) + " >= 0" })
		w.line("check %s, fault %d with (%s)", holds, s.Fault, join(s.Details[:], w.affine))
	case *Start:
		w.line("start %s", w.fold(s.Fold))
	case *Feed:
		w.feed(s)
	case *OrderRows:
		w.orderRows(s)
	case *Invoke:
		w.line("invoke CUDA C body(%s)", join(s.Args, w.variable))
	default:
		w.line("%s", unknown(stmt))
	}
}

func (w *printer) assignment(s *Assign) string {
	return fmt.Sprintf("%s: %s = %s", w.variable(s.Var), s.Var.DType, w.expr(s.X))
}

func (w *printer) loop(s *Loop) {
	header := "loop"
	if s.Cond != nil {
		header += " while " + w.expr(s.Cond)
	}
	w.block(header+flag(s.Counted, "counted"), s.Body)
	w.optionalBlock("after each iteration", s.Post)
}

func (w *printer) countedLoop(s *Range) {
	header := fmt.Sprintf("for %s in range(%s, %s)", w.symbol(s.Counter), w.affine(s.Counter.A), w.affine(s.Counter.B))
	header += flag(s.Down, "downwards") + flag(s.Carries, "carries")
	if s.Fold != nil {
		header += ", feeds " + w.fold(s.Fold)
	}
	w.block(header, &s.Body)
	w.optionalBlock("after each iteration", &s.Post)
	w.optionalBlock("after the last iteration", &s.Done)
}

func (w *printer) feed(s *Feed) {
	text := fmt.Sprintf("feed %s(%s)", w.fold(s.Fold), join(s.Term, w.expr))
	if s.Where != nil {
		text += " where " + w.expr(s.Where)
	}
	w.line("%s%s", text, flag(s.First, "first"))
}

// unknown stands for a node of a type that this package does not define, so that printing never fails.
func unknown(node any) string { return fmt.Sprintf("<unknown %T>", node) }

// join prints items with commas between them.
func join[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}
