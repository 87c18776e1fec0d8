package cudac

import "strings"

// This file tells types from values by their spelling. In doubt, it picks the reading that refuses nothing.

// endsValue reports whether an operand ends at i, so that an & after it takes no address.
func (f *flow) endsValue(i int) bool {
	if !f.is(i, ")") {
		return f.isWord(i) && !f.is(i, "return") || f.is(i, "]", "}", "++", "--") || f.isNumber(i)
	}
	open := f.tokens[i].partner
	if f.followsType(open) || f.is(open-4, "static_cast") { // a call
		return f.isFormula(f.text(open - 1))
	}
	return !f.mayBeCast(open)
}

// mayBeCast reports whether what is in some brackets ends as a type can.
func (f *flow) mayBeCast(open int) bool {
	last := f.tokens[open].partner - 1
	for f.is(last, ")", "]") {
		last = f.tokens[last].partner - 1
	}
	switch word := f.text(last); {
	case last == open:
		return !f.is(open+1, "(") || f.mayBeCast(open+1)
	case !f.isName(last):
		return f.isWord(last) || f.is(last, "*", "&", ">", ">>")
	case f.is(last-1, "*"):
		return strings.HasPrefix(word, "__restrict") || f.macros[word] != nil
	}
	return last-1 == open || f.isWord(last-1) || f.is(last-1, "::")
}

// isPlainType reports whether the type that ends at i is none of the user's, which alone can hold a reference.
func (f *flow) isPlainType(i int) bool {
	for f.is(i, "const", "volatile") {
		i--
	}
	return f.isLibrarys(f.tokens, i) ||
		f.is(i, "auto", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double")
}

// copiesItems reports whether some braces are a list for a plain type, as in T{a} and float2 v[1] = {{a, b}}.
func (f *flow) copiesItems(open int) bool {
	if f.tokens[open:f.tokens[open].partner].has(";") {
		return false
	}
	i := open - 1
	if f.is(i, "{", ",") && f.is(f.tokens[open].parent, "{") {
		return true // the outer list decides
	}
	if f.is(i, "=") {
		i--
	}
	for f.is(i, "]") {
		i = f.tokens[i].partner - 1
	}
	if f.isName(i) && f.followsType(i) {
		i--
	}
	return f.isPlainType(i) || f.is(i, f.names...)
}
