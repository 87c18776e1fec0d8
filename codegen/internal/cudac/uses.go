package cudac

import (
	"slices"
	"strings"
)

// use is what an expression does where it names the variable.
type use uint8

const (
	ignores use = iota
	reads
	writes
	updates
	escapes // to where it cannot be followed, and so may be assigned
)

var (
	assignments = []string{"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}
	updating    = slices.Concat(assignments, []string{"++", "--"})
	unevaluated = []string{"sizeof", "decltype", "alignof", "noexcept", "typeid", "typeof", "__typeof__"}
)

// pendingWrite takes effect once its right side has been read.
type pendingWrite struct {
	parts
	end int
}

func (f *flow) uses(start, end int, isDeclaration bool) {
	var pending []pendingWrite
	var guarded, needsOld, inValue, bindsReference bool
	for i := start; i <= end; i++ {
		for last := len(pending) - 1; last >= 0 && (pending[last].end <= i || i == end); last-- {
			f.write(pending[last].parts)
			f.setsAfresh, pending = f.setsAfresh || !needsOld, pending[:last]
		}
		if i == end {
			return
		}
		isOutermost := f.tokens[i].parent < start
		inValue = isOutermost && f.is(i, "=", "?") || inValue && (!isOutermost || !f.is(i, ","))
		guarded = guarded || f.is(i, "?", "&&", "||", "and", "or")
		marksReference := f.is(i, "&", "&&") && (f.is(i+2, "=") || isDeclaration && isOutermost && !inValue)
		bindsReference = bindsReference || f.is(i, "decltype") || marksReference
		if !f.is(i, f.names...) || f.isMember(i) || isDeclaration && isOutermost && f.declares(i, inValue) {
			continue
		}
		used, last := f.partAt(i)
		how := f.useOf(start, i, last, bindsReference)
		if how == reads || how == updates {
			f.read(&f.tokens[i], used, guarded)
			needsOld = needsOld || !guarded
		}
		switch how {
		case writes, updates:
			pending = append(pending, pendingWrite{used, f.find(i, ",", ";")})
		case escapes:
			f.write(whole)
			f.setsAfresh = true
		}
	}
}

// declares reports whether the name at i is being hidden by a new variable, or bound to a reference, and notes which.
func (f *flow) declares(i int, inValue bool) bool {
	switch {
	case !inValue:
		f.names = slices.DeleteFunc(slices.Clone(f.names), func(name string) bool { return f.is(i, name) })
	case f.isBoundToReference(i):
		f.names = append(slices.Clip(f.names), f.text(i-2))
	default:
		return false
	}
	return true
}

// isBoundToReference reports whether the name at i is the whole initializer of a reference, as in float& r = out.
func (f *flow) isBoundToReference(i int) bool {
	declaresReference := f.isPlainType(i-4) && f.is(i-3, "&", "&&") && f.is(i-1, "=")
	return declaresReference && f.is(i+1, ";", ",") && !f.macroMayName(f.text(i-2))
}

// partAt returns the parts that the name at i picks with any member, and the place of the last token of those.
func (f *flow) partAt(i int) (_ parts, last int) {
	part := map[string]parts{".real": realPart, ".imag": imagPart}[f.text(i+1)+f.text(i+2)]
	switch {
	case part == 0:
		return whole, i
	case f.is(i+3, "(") && f.is(i+4, ")"):
		return part, i + 4
	}
	return part, i + 2
}

// useOf classifies the variable from first to last, in an expression that begins at start.
func (f *flow) useOf(start, first, last int, bindsReference bool) use {
	for open := f.tokens[first].parent; open >= start; open = f.tokens[open].parent {
		switch {
		case f.is(open-1, unevaluated...):
			return ignores
		case f.is(open, "{") && !f.copiesItems(open),
			f.is(open, "(") && f.is(open-1, "]", "asm", "volatile", "__asm__", "__volatile__"):
			return escapes // a lambda, a struct or inline PTX
		case f.is(open, "[") && f.is(open-1, "auto", "&", "&&"):
			return escapes // a structured binding
		case f.macros[f.text(open-1)] != nil && !f.isFormula(f.text(open-1)):
			return escapes
		}
	}
	// Brackets and choices pass on the variable itself, and not just its value.
	for f.is(first-1, "(", ",", "?", ":") && f.is(last+1, ")", ",", ":") {
		open := f.tokens[first].parent
		if !f.is(open, "(") || open < start {
			break
		}
		switch {
		case f.macros[f.text(open-1)] != nil:
			first = open - 1
		case f.isName(open-1) || f.is(open-1, ")", ">", ">>"):
			return f.passed(open, first)
		default:
			first = open
		}
		last = f.tokens[open].partner
	}
	switch {
	case f.is(first-1, "sizeof"), f.is(first-2, "void") && f.is(last+1, ";", ",", ")", ":", ""):
		return ignores
	case f.is(last+1, "=", "("): // z.real(v) sets it
		return writes
	case f.is(last+1, updating...),
		f.is(first-1, "++", "--"),
		f.is(first-1, "&") && strings.HasPrefix(f.text(first-3), "atomic"):
		return updates
	case f.is(first-1, "&") && !f.endsValue(first-2),
		f.is(first-1, ")") && f.is(first-2, "&", "&&"),
		f.is(last+1, "."),
		f.isWord(first) && f.followsType(first):
		return escapes
	case bindsReference && f.is(first-1, "=", "?", ":") && f.is(last+1, ";", ",", ":", ")", "]", ""):
		return escapes
	}
	return reads
}

// isFormula reports whether a macro only computes a value from all its arguments.
func (r *reading) isFormula(name string) bool {
	for _, m := range r.macros[name] {
		isUnused := func(param string) bool { return param != "," && !m.replacement.has(param) }
		if m.params == nil || slices.ContainsFunc(m.params, isUnused) {
			return false
		}
		if m.replacement.has(updating...) || m.replacement.has("=", "&", ".", ";", "{", "#") {
			return false
		}
		for i, t := range m.replacement {
			isCall := m.replacement.is(i+1, "(")
			isParam := slices.Contains(m.params, t.text)
			if m.replacement.isWord(i) && (isParam == isCall || isCall && !r.isLibrarys(m.replacement, i)) {
				return false
			}
		}
	}
	return true
}

// isLibrarys reports whether the name at i is none of the user's. None of CUDA's functions takes a reference.
func (r *reading) isLibrarys(list tokens, i int) bool {
	name := list.text(i)
	isUsers := r.declared[name] || r.macros[name] != nil || r.functions[name] != nil
	return list.isName(i) && !list.is(i, unevaluated...) && !isUsers
}

// passed classifies the argument at i of the call whose brackets open there.
func (f *flow) passed(open, i int) use {
	callee := open - 1
	switch {
	case f.is(callee, "real", "imag") && f.functions[f.text(callee)] == nil, f.is(callee-3, "static_cast"):
		return reads
	case f.is(callee-1, ".", "->", "&", "&&", ">") || f.followsType(callee): // a method or a declaration
		return escapes
	case f.isLibrarys(f.tokens, callee):
		return reads
	}
	position := slices.IndexFunc(f.items(open), func(item tokens) bool {
		return len(item) > 0 && item[len(item)-1].End >= f.tokens[i].End
	})
	overloads := f.functions[f.text(callee)]
	mayWrite := func(o function) bool { return !f.readsArgument(parameter{o, position}) }
	if overloads == nil || slices.ContainsFunc(overloads, mayWrite) {
		return escapes
	}
	return reads
}

type parameter struct {
	function
	position int
}

// readsArgument reports whether a function takes an argument by value, or only reads and updates it.
func (r *reading) readsArgument(p parameter) bool {
	if known, ok := r.reads[p]; ok {
		return known
	}
	r.reads[p] = false // for a function that calls itself
	params := r.preamble.items(p.params)
	switch list := r.preamble[p.params:p.block]; {
	case !list.has("&", "&&"):
		r.reads[p] = true
	case p.position >= len(params), list.has("<", "."), r.preamble.is(p.params-2, "&", "&&", ")"):
		// Its commas may be a template's, or it may return the reference.
	case !params[p.position].has("&", "&&"):
		r.reads[p] = true
	default:
		name := params[p.position].text(len(params[p.position]) - 1)
		f := r.follow(name, r.preamble, p.block+1)
		r.reads[p] = f.firstRead != nil && !f.setsAfresh && !r.macroMayName(name)
	}
	return r.reads[p]
}
