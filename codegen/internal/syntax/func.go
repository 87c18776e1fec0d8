package syntax

import (
	"slices"
	"strings"
)

// Func is the definition of a function.
type Func struct {
	Span   // in its source
	Name   *Name
	Params []Param
	Body   []Stmt
	Doc    string // the comment above it, for a function of the prelude

	source  Source
	library *Library
	calls   []callSite
	tokens  int
}

// Param is one of a function's parameters.
type Param struct {
	Name    *Name
	Default Expr // nil if a call must give it
	Keyword bool // it follows *, so a call can give it only by name
}

// callSite is a call by name, which may turn out to be of a function that the user defines.
type callSite struct {
	*Call
	isStatement bool
}

// BuiltIn reports whether f is of the prelude.
func (f *Func) BuiltIn() bool { return f.library.builtIn }

// File returns the name of the text that defines f.
func (f *Func) File() string { return f.source.Name }

// Inputs spells the parameters as they are declared.
func (f *Func) Inputs() (inputs []string) {
	for i, p := range f.Params {
		if p.Keyword && (i == 0 || !f.Params[i-1].Keyword) {
			inputs = append(inputs, "*")
		}
		text := p.Name.Text
		if p.Default != nil {
			text += "=" + f.source.TextOf(p.Default.Pos())
		}
		inputs = append(inputs, text)
	}
	return inputs
}

// startsFunc tells a definition from a use of func as a name.
func (p *parser) startsFunc() bool {
	return p.tok.kind == nameToken && p.tok.text == "func" && p.peek().kind == nameToken
}

// funcDecl parses a definition. A function takes arrays in any kernel, since many may share it.
func (p *parser) funcDecl() {
	if p.depth > 0 {
		panic(Problemf(p.tok.Span, "a function cannot be defined inside a block").Hintf("move it to the top of the body"))
	}
	outer, tokens := p.unit, p.tokens
	f := &Func{Span: p.advance().Span, Name: p.name()}
	p.unit = unit{hasArrays: true, function: f}
	f.Params = p.params()
	f.Body = p.block()
	if p.firstReturn != nil && p.firstReturn.Values != nil && !leaves(f.Body) {
		panic(Problemf(p.prev.Span, "a path through %s reaches its end with no return", f.Name.Text).
			Hintf("end it with a return, since a loop may run no iterations and an if may take neither side"))
	}
	f.Body = withElse(f.Body, maxElses)
	f.Span = f.To(p.prev.Span)
	f.calls, f.tokens = p.calls, p.tokens-tokens
	p.unit = outer
	p.funcs = append(p.funcs, f)
}

func (p *parser) params() (params []Param) {
	open := p.expect("(")
	byName := false
	for more := !p.is(")"); more; more = p.accept(",") && !p.is(")") {
		if !byName && p.accept("*") {
			byName = true
			continue
		}
		params = append(params, p.param(params, byName))
	}
	p.close(open, ")")
	return params
}

func (p *parser) param(earlier []Param, byName bool) Param {
	param := Param{Name: p.name(), Keyword: byName}
	name := param.Name
	switch {
	case p.tok.kind == nameToken || p.is("[", ":"):
		panic(Problemf(name.To(p.tok.Span), "a parameter has no type and no dimensions").
			Hintf("write just its name: a function takes numbers and arrays of any type"))
	case slices.ContainsFunc(earlier, func(other Param) bool { return other.Name.Text == name.Text }):
		panic(Problemf(name.Span, "parameter %q is declared twice", name.Text))
	case len(earlier) == MaxArgs:
		panic(Problemf(name.Span, "parameter %q is past the limit of %d parameters", name.Text, MaxArgs))
	case p.accept("="):
		param.Default = p.expr()
	case !byName && len(earlier) > 0 && earlier[len(earlier)-1].Default != nil:
		panic(Problemf(name.Span, "parameter %q needs a default, since the one before it has one", name.Text))
	}
	return param
}

// startsReturn tells that statement from an assignment to a variable named return.
func (p *parser) startsReturn() bool {
	if p.tok.kind != nameToken || p.tok.text != "return" {
		return false
	}
	ahead := *p
	ahead.advance()
	if !ahead.is(",", "[", ".") {
		return !ahead.is(assignOps...)
	}
	for ; !ahead.atStatementEnd(); ahead.advance() {
		if ahead.brackets == 0 && ahead.is(assignOps...) {
			return false
		}
	}
	return true
}

func (p *parser) atStatementEnd() bool {
	return p.tok.kind == newlineToken || p.tok.kind == endToken || p.is(";", "}")
}

func (p *parser) returnStmt() *Return {
	s := &Return{Span: p.advance().Span}
	switch {
	case p.atStatementEnd():
	case p.function == nil:
		panic(Problemf(s.Span, "a body returns no value").Hintf("assign the result to an output, as in out = a*b"))
	default:
		s.Values = p.exprList()
		s.Span = s.To(p.prev.Span)
		if tuple, ok := s.Values[0].(*List); ok && tuple.Tuple && len(s.Values) == 1 && len(tuple.Items) > 1 {
			s.Values = tuple.Items
		}
	}
	if p.function != nil {
		p.matchFirstReturn(s)
	}
	return s
}

// matchFirstReturn refuses a function that has values in only some of its returns. Their counts are left to the
// checker, since an option may choose among them.
func (p *parser) matchFirstReturn(s *Return) {
	if p.firstReturn == nil {
		p.firstReturn = s
	}
	got, want := len(s.Values), len(p.firstReturn.Values)
	if got != want && min(got, want) == 0 {
		panic(UnequalReturns(s.Span, got, want))
	}
}

// UnequalReturns describes a return that has another count of values than one before it.
func UnequalReturns(at Span, got, want int) Problem {
	return Problemf(at, "this returns %s, and an earlier return has %d", Count(got, "value"), want)
}

// callStmt parses a call that is a statement of its own, or returns nil if something else comes next.
func (p *parser) callStmt() Stmt {
	if p.tok.kind != nameToken || p.peek().text != "(" {
		return nil
	}
	ahead := *p
	call, _ := ahead.expr().(*Call)
	if call == nil || call.Method || !ahead.atStatementEnd() {
		return nil
	}
	*p = ahead
	p.calls[len(p.calls)-1].isStatement = true
	return &CallStmt{call.Span, call}
}

// leaves reports whether no path reaches the end of some statements.
func leaves(list []Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1].(type) {
	case *Return, *Branch:
		return true
	case *If:
		return leaves(s.Then) && leaves(s.Else)
	case *For:
		return s.Cond == nil && s.Count == nil && !hasBreak(s.Body)
	}
	return false
}

func hasBreak(list []Stmt) bool {
	return slices.ContainsFunc(list, func(stmt Stmt) bool {
		if s, ok := stmt.(*If); ok {
			return hasBreak(s.Then) || hasBreak(s.Else)
		}
		branch, ok := stmt.(*Branch)
		return ok && branch.Break
	})
}

// HasReturn reports whether there is one among some statements, or in their blocks.
func HasReturn(list []Stmt) bool {
	return slices.ContainsFunc(list, func(stmt Stmt) bool {
		switch s := stmt.(type) {
		case *If:
			return HasReturn(s.Then) || HasReturn(s.Else)
		case *For:
			return HasReturn(s.Body)
		}
		_, isReturn := stmt.(*Return)
		return isReturn
	})
}

// maxElses keeps withElse from nesting a long list of early returns too deep.
const maxElses = 16

// withElse moves what follows "if c { return }" into an else, so that no flag is needed to skip it.
func withElse(list []Stmt, most int) []Stmt {
	for i, stmt := range list[:max(len(list)-1, 0)] {
		if s, ok := stmt.(*If); ok && most > 0 && s.Else == nil && leaves(s.Then) {
			s.Else = withElse(list[i+1:], most-1)
			return list[:i+1]
		}
	}
	return list
}

// commentAbove joins the lines of the comment that ends where a line starts.
func commentAbove(text string, start int) string {
	var lines []string
	for above := strings.TrimSuffix(text[:start], "\n"); above != ""; {
		lineStart := strings.LastIndexByte(above, '\n') + 1
		line, isComment := strings.CutPrefix(above[lineStart:], "# ")
		if !isComment {
			break
		}
		lines, above = append(lines, line), above[:max(lineStart-1, 0)]
	}
	slices.Reverse(lines)
	return strings.Join(lines, " ")
}
