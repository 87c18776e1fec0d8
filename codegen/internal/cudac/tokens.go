package cudac

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

type token struct {
	syntax.Span
	text    string
	partner int // a bracket's other half
	parent  int // the innermost bracket that is open round it, or -1
}

type tokens []token

var (
	tokenForm = regexp.MustCompile(`\.?\d[\w.]*|[\w$\x{80}-\x{10ffff}]+` + // numbers and words
		`|<<=|>>=|\+\+|--|->|::|##|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|[^\s\\]`)
	directive = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*)`)
	nameStart = regexp.MustCompile(`^[A-Za-z_$\x{80}-\x{10ffff}]`)
)

// scan returns the tokens of a part of some code, whose brackets are not yet paired.
func scan(code string, part syntax.Span) (list tokens) {
	for _, at := range tokenForm.FindAllStringIndex(code[part.Start:part.End], -1) {
		span := syntax.Span{Start: part.Start + at[0], End: part.Start + at[1]}
		list = append(list, token{Span: span, text: code[span.Start:span.End]})
	}
	return list
}

// preprocess returns the tokens that are left if every #if is true, or if every one is false, and each
// #define's own. It expands no macro.
func preprocess(code string, conditions bool) (kept tokens, defines []tokens) {
	var arms []bool // whether each open #if is in an arm that is kept
	done := 0
	for _, at := range append(directive.FindAllStringSubmatchIndex(code, -1), slices.Repeat([]int{len(code)}, 6)) {
		if !slices.Contains(arms, false) {
			kept = append(kept, scan(code, syntax.Span{Start: done, End: at[0]})...)
		}
		done = at[1]
		switch word, last := code[at[2]:at[3]], len(arms)-1; {
		case word == "define":
			defines = append(defines, scan(code, syntax.Span{Start: at[4], End: at[5]}))
		case strings.HasPrefix(word, "if"):
			arms = append(arms, conditions)
		case last < 0:
		case word == "endif":
			arms = arms[:last]
		case strings.HasPrefix(word, "el"):
			arms[last] = word == "else" && !conditions
		}
	}
	return kept, defines
}

// pair matches the brackets, and reports whether they do match.
func (list tokens) pair() bool {
	open := -1
	for i := range list {
		if list.is(i, ")", "]", "}") {
			if !slices.Contains([]string{"()", "[]", "{}"}, list.text(open)+list[i].text) {
				return false
			}
			list[open].partner, list[i].partner = i, open
			open = list[open].parent
		}
		list[i].parent = open
		if list.is(i, "(", "[", "{") {
			open = i
		}
	}
	return open < 0
}

// text is "" beyond either end.
func (list tokens) text(i int) string {
	if i < 0 || i >= len(list) {
		return ""
	}
	return list[i].text
}

func (list tokens) is(i int, texts ...string) bool { return slices.Contains(texts, list.text(i)) }

func (list tokens) has(texts ...string) bool {
	return slices.ContainsFunc(list, func(t token) bool { return slices.Contains(texts, t.text) })
}

// isWord is true of names and keywords.
func (list tokens) isWord(i int) bool { return nameStart.MatchString(list.text(i)) }

func (list tokens) isName(i int) bool { return list.isWord(i) && !IsKeyword(list.text(i)) }

func (list tokens) isNumber(i int) bool { return list.text(i) >= "0" && list.text(i) < ":" }

func (list tokens) isMember(i int) bool { return list.is(i-1, ".", "->", "::") }

// followsType reports whether a word comes after another that is not an operator or a statement's.
func (list tokens) followsType(i int) bool {
	return list.isWord(i-1) &&
		!list.is(i-1, "return", "else", "do", "and", "or", "not", "xor", "bitand", "bitor", "compl", "not_eq")
}

// find returns the place of the first of some texts from i on, passing over brackets.
// It stops at the end of the brackets that i is in.
func (list tokens) find(i int, texts ...string) int {
	for ; i < len(list) && !list.is(i, texts...) && !list.is(i, ")", "]", "}"); i++ {
		if list.is(i, "(", "[", "{") {
			i = list[i].partner
		}
	}
	return i
}

// items returns the parts between the commas of the brackets that open at i.
func (list tokens) items(open int) (items []tokens) {
	for i := open + 1; i < list[open].partner; {
		end := list.find(i, ",")
		items, i = append(items, list[i:end]), end+1
	}
	return items
}
