package cudac

import "slices"

var (
	belowLogic = slices.Concat([]string{"?", "="}, assignments) // bind less tightly than ||
	ors, ands  = []string{"||", "or"}, []string{"&&", "and"}
)

// expression goes through a declaration, or an expression whose value is not used.
func (f *flow) expression(start, end int) {
	if f.mayBeDeclaration(start, end) {
		f.uses(start, end, true)
	} else {
		f.effects(start, end)
	}
}

func (f *flow) mayBeDeclaration(start, end int) bool {
	list := f.tokens[:end]
	if list.is(list.find(start, "=", "?", "||"), "?", "||") {
		return false
	}
	and := list.find(start, "=", "&&")
	if list.is(and, "&&") && (list.is(and+1, "(") || f.functions[list.text(and+1)] != nil) {
		return false
	}
	mayBeType := f.isWord(start) && !f.is(start, f.names...) && !f.is(start, "return", "else") &&
		f.macros[f.text(start)] == nil
	return mayBeType && (f.isWord(start+1) || f.is(start+1, "*", "&", "&&", "<", "::")) || f.is(start, "decltype")
}

// effects takes c ? a : b, c && a and c || a for the ifs that they stand for. Where their value is used, they
// count as running whole, since the value may tell what ran, as in if (x < 0 || !solve(x, y)) y = 0;
func (f *flow) effects(start, end int) {
	list := f.tokens[:end]
	if list.is(start, "(") && list[start].partner == end-1 {
		f.effects(start+1, end-1)
		return
	}
	if comma := list.findPastChoices(start, ","); comma < end {
		f.effects(start, comma)
		f.effects(comma+1, end)
		return
	}
	op := list.find(start, belowLogic...)
	if op >= end {
		op = list.find(start, ors...)
	}
	if op >= end {
		op = list.find(start, ands...)
	}
	switch {
	case list.is(op, "?"):
		colon := list.findPastChoices(op+1, ":")
		f.uses(start, op, false)
		f.branch(f.isConstant(start, op, ""), func() { f.effects(op+1, colon) }, func() { f.effects(min(colon+1, end), end) })
	case list.is(op, ors...), list.is(op, ands...):
		f.uses(start, op, false)
		f.branch(f.isConstant(start, op, ""), func() { f.uses(op+1, end, false) }, func() {})
	default:
		f.uses(start, end, false)
		alwaysFails := list.is(start, "assert") && list.is(start+2, "0", "false")
		if alwaysFails || list.is(start, "__trap", "__builtin_trap", "__builtin_unreachable") {
			f.now = unreached
		}
	}
}

// findPastChoices is like find, but also passes over what is between a ? and its colon.
func (list tokens) findPastChoices(i int, text string) int {
	for depth := 0; ; i++ {
		i = list.find(i, text, "?", ":")
		switch {
		case list.is(i, "?"):
			depth++
		case i >= len(list), depth == 0 && list.is(i, text):
			return i
		case depth > 0 && list.is(i, ":"):
			depth--
		}
	}
}
