// Package cudac finds the plain mistakes in a body in CUDA C that no compiler reports, and the exits of its
// loops. It knows C++'s statements but not its types, and takes whatever it cannot follow to be right.
package cudac

import (
	"maps"
	"regexp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Text is a body and its preamble. It has a reading in which every #if is true, and one in
// which none is. A mistake counts only if both have it.
type Text struct{ readings [2]*reading }

type reading struct {
	body, preamble tokens
	macros         map[string][]macro
	functions      map[string][]function
	declared       map[string]bool // has the user's own variables, functions and types, and none of the library's
	constants      map[string]bool
	// opaque is set for unmatched brackets, a goto, or a name for a reference type.
	opaque bool

	reads map[parameter]bool // see readsArgument
}

type macro struct {
	params      []string
	replacement tokens
	inPreamble  bool
}

// function is a definition in the preamble, by the places of its opening brackets.
type function struct{ params, block int }

// Read takes the two texts apart.
func Read(body, preamble syntax.CUDA) *Text {
	return &Text{[2]*reading{read(body.Code, preamble.Code, true), read(body.Code, preamble.Code, false)}}
}

func read(body, preamble string, conditions bool) *reading {
	r := &reading{
		macros: map[string][]macro{}, functions: map[string][]function{},
		declared: map[string]bool{}, constants: map[string]bool{}, reads: map[parameter]bool{},
	}
	r.body, r.preamble = r.take(body, conditions, false), r.take(preamble, conditions, true)
	if !r.body.pair() || !r.preamble.pair() {
		r.opaque = true
		return r
	}
	for i, t := range r.preamble {
		if !r.preamble.isName(i) || !r.preamble.is(i+1, "(") {
			continue
		}
		block := r.preamble[i+1].partner + 1
		for r.preamble.is(block, "const", "noexcept") {
			block++
		}
		if r.preamble.is(block, "{") {
			r.functions[t.text] = append(r.functions[t.text], function{i + 1, block})
		}
	}
	return r
}

// take notes the macros and the names of one text, and returns its other tokens.
func (r *reading) take(code string, conditions, isPreamble bool) tokens {
	list, defines := preprocess(code, conditions)
	for _, define := range defines {
		m := macro{replacement: define[min(1, len(define)):], inPreamble: isPreamble}
		if define.is(1, "(") && define[0].End == define[1].Start {
			end := define.find(2)
			for _, t := range define[2:end] {
				m.params = append(m.params, t.text)
			}
			m.replacement = define[min(end+1, len(define)):]
		}
		r.macros[define.text(0)] = append(r.macros[define.text(0)], m)
		r.constants[define.text(0)] = m.params == nil
		r.opaque = r.opaque || m.replacement.has("goto", "typedef", "using")
	}
	inAlias := false
	for i, t := range list {
		mayBeDeclarator := list.followsType(i) || list.is(i-1, ">", "}") ||
			list.is(i-1, "&", "&&", "*", ",") && !list.is(i+1, "(")
		if list.isName(i) && mayBeDeclarator && !list.isWord(i+1) && !list.is(i+1, "&", "*") {
			r.declared[t.text] = true
		}
		if list.is(i-2, "constexpr") || list.is(i-2, "const") && list.isNumber(i+2) && list.is(i+3, ";") {
			r.constants[t.text] = true
		}
		inAlias = list.is(i, "typedef", "using") || inAlias && t.text != ";"
		r.opaque = r.opaque || t.text == "goto" || inAlias && list.is(i, "&", "&&")
	}
	return list
}

// ofThreads leaves out threadIdx, which alone neither finds an element in a grid nor reaches another thread.
var ofThreads = regexp.MustCompile(`^(blockIdx|blockDim|gridDim|__shared__|__syncthreads\w*|__syncwarp|__activemask` +
	`|__(shfl|ballot|any|all|match|reduce)\w*_sync)$`)

// Threads returns the first word that concerns other threads, in the body or in a macro or
// a function that it uses. It is empty if there is none.
func (t *Text) Threads() (at syntax.Span, inPreamble bool) {
	for _, r := range t.readings {
		at, inPreamble = r.threads(r.body, false, map[string]bool{})
		if at.End > 0 {
			break
		}
	}
	return at, inPreamble
}

func (r *reading) threads(list tokens, isPreamble bool, seen map[string]bool) (at syntax.Span, inPreamble bool) {
	for i, t := range list {
		if ofThreads.MatchString(t.text) && !list.isMember(i) {
			return t.Span, isPreamble
		}
		if seen[t.text] {
			continue
		}
		seen[t.text] = true
		used := slices.Clone(r.macros[t.text])
		for _, f := range r.functions[t.text] {
			used = append(used, macro{replacement: r.preamble[f.block:r.preamble[f.block].partner], inPreamble: true})
		}
		for _, m := range used {
			at, inPreamble = r.threads(m.replacement, m.inPreamble, seen)
			if at.End > 0 {
				return at, inPreamble
			}
		}
	}
	return syntax.Span{}, false
}

// Verdict says how a body treats an output that is not also an input.
type Verdict uint8

// The verdicts, from the best.
const (
	Assigned  Verdict = iota // on every path, before any read
	Sometimes                // some path ends, or reads it, without having assigned it
	Never
	ReadFirst // it is read where no path has assigned it
)

// Output judges an output. For ReadFirst, it also returns the place in the body.
func (t *Text) Output(name string) (Verdict, syntax.Span) {
	verdict, at := t.readings[0].output(name)
	other, _ := t.readings[1].output(name)
	return min(verdict, other), at
}

func (r *reading) output(name string) (Verdict, syntax.Span) {
	if r.opaque || r.macroMayName(name) {
		return Assigned, syntax.Span{}
	}
	f := r.follow(name, r.body, 0)
	switch {
	case f.firstRead != nil:
		return ReadFirst, f.firstRead.Span
	case f.now.must == whole && !f.mayReadFirst:
		return Assigned, syntax.Span{}
	case f.now.may == 0:
		return Never, syntax.Span{}
	}
	return Sometimes, syntax.Span{}
}

func (r *reading) macroMayName(name string) bool {
	all := slices.Concat(slices.Collect(maps.Values(r.macros))...)
	return r.macros[name] != nil || slices.ContainsFunc(all, func(m macro) bool {
		return m.replacement.has("##") || m.replacement.has(name) && !slices.Contains(m.params, name)
	})
}
