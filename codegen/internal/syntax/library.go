package syntax

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/builtin"
)

// Library is the functions of a body, of a preamble or of the prelude. They may call one another, and those of the
// libraries after it in that list.
type Library struct {
	Funcs []*Func // in the order of the text

	byName  map[string]*Func
	outer   *Library // a body's preamble, if it has one
	builtIn bool
}

// Prelude returns the library that every kernel has. It is parsed when it is first needed.
func Prelude() *Library { return prelude() }

var prelude func() *Library

func init() { prelude = sync.OnceValue(parsePrelude) } // a plain initializer would refer to itself through lookup

func parsePrelude() *Library {
	library := &Library{builtIn: true}
	for _, file := range builtin.Prelude() {
		if err := library.parse(Source{Name: file.Name, Text: file.Text}); err != nil {
			panic(fmt.Sprint("the embedded prelude has a mistake: ", err))
		}
	}
	for _, f := range library.Funcs {
		f.Doc = commentAbove(f.source.Text, f.Start)
	}
	if err := library.checkCalls(); err != nil {
		panic(fmt.Sprint("the embedded prelude has a mistake: ", err))
	}
	return library
}

// ParsePreamble parses the functions that several bodies share. It returns nil for an empty text.
func ParsePreamble(text string) (*Library, error) {
	if text == "" {
		return nil, nil //nolint:nilnil // a nil library has no functions
	}
	source, err := newSource("preamble", text)
	if err != nil {
		return nil, err
	}
	library := &Library{}
	if err := library.parse(source); err != nil {
		return nil, err
	}
	return library, library.checkCalls()
}

// parse adds the functions of a text that has nothing else.
func (l *Library) parse(source Source) (err error) {
	defer source.Catch(&err)
	p := newParser(source.Text)
	for p.skipSeparators(); p.tok.kind != endToken; p.skipSeparators() {
		if !p.startsFunc() {
			panic(Problemf(p.tok.Span, "a preamble has only functions, written as func f(x) { ... }, "+
				"unless the body is in CUDA C"))
		}
		p.funcDecl()
	}
	l.add(source, p.funcs)
	return nil
}

func (l *Library) add(source Source, funcs []*Func) {
	for _, f := range funcs {
		if l.byName[f.Name.Text] != nil {
			panic(Problemf(f.Name.Span, "function %s is defined twice", f.Name.Text))
		}
		if l.byName == nil {
			l.byName = map[string]*Func{}
		}
		f.source, f.library = source, l
		l.byName[f.Name.Text], l.Funcs = f, append(l.Funcs, f)
	}
}

// Named returns one of the library's own functions, or nil.
func (l *Library) Named(name string) *Func { return l.byName[name] }

// lookup returns the function that a call in the library's text is of, or nil for one that the checker has. A user's
// function hides another of its name, but is never a method.
func (l *Library) lookup(call *Call) *Func {
	name := call.Func.Text
	for ; l != nil; l = l.outer {
		if f := l.byName[name]; l.builtIn || f != nil && !call.Method {
			return f
		}
	}
	if slices.Contains(builtin.PreludeNames(), name) {
		return Prelude().byName[name]
	}
	return nil
}

// refuseMisuse looks at the calls that are of no function in a library.
func (l *Library) refuseMisuse(calls []callSite) {
	for _, call := range calls {
		switch name := call.Func.Text; {
		case l.lookup(call.Call) != nil:
		case name == "print" || name == "printf":
			panic(Problemf(call.Func.Span, "a kernel cannot print").Hintf("assign the value to an output, and print that"))
		case call.isStatement:
			panic(UnusedValue(call.Span))
		}
	}
}

// UnusedValue describes an expression that stands where a statement should.
func UnusedValue(at Span) Problem {
	return Problemf(at, "this value is not used").Hintf("assign it to an output, as in out = a*b")
}

// checkCalls finds the mistakes in the functions' calls that show whether or not a body uses those functions.
func (l *Library) checkCalls() error {
	walk := callWalk{library: l, done: map[*Func]bool{}}
	for _, f := range l.Funcs {
		if err := walk.visit(f); err != nil {
			return err
		}
	}
	return nil
}

// callWalk searches a library's calls depth first.
type callWalk struct {
	library *Library
	open    []*Func
	done    map[*Func]bool
}

func (w *callWalk) visit(f *Func) (err error) {
	if w.done[f] || f.library != w.library {
		return nil
	}
	defer f.source.Catch(&err)
	w.library.refuseMisuse(f.calls)
	w.open = append(w.open, f)
	for _, call := range f.calls {
		callee := w.library.lookup(call.Call)
		switch first := slices.Index(w.open, callee); {
		case callee == nil:
			continue
		case first >= 0:
			panic(recursion(call.Span, w.open[first:]))
		case len(w.open) > MaxNesting:
			panic(tooDeep(call.Span))
		}
		if err := w.visit(callee); err != nil {
			return err
		}
	}
	w.open, w.done[f] = w.open[:len(w.open)-1], true
	return nil
}

func recursion(at Span, cycle []*Func) Problem {
	message := cycle[0].Name.Text + " calls itself"
	if len(cycle) > 1 {
		message += ", through " + joined(cycle[1:], func(f *Func) string { return f.Name.Text }, " and ")
	}
	return Problemf(at, "%s", message).Hintf("a function is inlined, so it cannot be recursive: write a loop")
}

// String returns the function's name and parameters, such as "ptp(x, axis=None, *, keepdims=false)".
func (f *Func) String() string { return f.Name.Text + "(" + strings.Join(f.Inputs(), ", ") + ")" }
