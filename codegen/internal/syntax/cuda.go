package syntax

import (
	"regexp"
	"strings"
	"unicode"
)

// CUDA is a text in CUDA C. Only its compiler parses it.
type CUDA struct {
	Source
	Code string // the text with spaces in the place of its comments and quotations
}

// notCode has numbers too, whose digits may be grouped by apostrophes.
var notCode = regexp.MustCompile(`(?s)//(?:\\\n|[^\n])*|/\*.*?\*/` + // comments
	`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'` + // quotations
	`|\b\d\w*(?:'\w+)+`)

// ReadCUDA evens out how editors save a text, and refuses one that would break a compiler.
func ReadCUDA(name, text string) (c CUDA, err error) {
	if c.Source, err = newSource(name, text); err != nil {
		return c, err
	}
	if i := strings.IndexByte(c.Text, 0); i >= 0 {
		c.Text = strings.ReplaceAll(c.Text, "\x00", " ")
		return c, c.Locate(Problemf(Span{i, i + 1}, "the %s has a NUL byte", name).Hintf("the text must be UTF-8"))
	}
	c.Text = strings.TrimRightFunc(c.Text, unicode.IsSpace)
	c.Code = notCode.ReplaceAllStringFunc(c.Text, func(s string) string { return strings.Repeat(" ", len(s)) })
	defer c.Catch(&err)
	checkDepth(c.Code)
	return c, nil
}

// maxChain is half the length at which a chain of ?: overflows NVRTC's stack.
const maxChain = 2000

var structure = regexp.MustCompile(`\b(?:else\s+)?if\b|[-+*/%&|^<>?!~=]{1,2}|[][(){},;]`)

// checkDepth refuses what a compiler would recurse too far into. NVRTC has no limit but its
// stack, whose end is that of the process.
func checkDepth(code string) {
	var brackets, operators, branches int
	for _, at := range structure.FindAllStringIndex(code, -1) {
		span := Span{at[0], at[1]}
		switch token := code[at[0]:at[1]]; token[0] {
		case '(', '[':
			brackets++
		case ')', ']':
			brackets--
		case '{':
			brackets, operators = brackets+1, 0
		case '}':
			brackets, operators = brackets-1, 0
		case ',', ';':
			operators = 0
		case 'i':
			branches = 0
		case 'e':
			branches++
		default:
			operators++
		}
		switch {
		case brackets > MaxNesting:
			panic(Problemf(span, "this is nested past the limit of %d levels", MaxNesting))
		case operators > maxChain:
			panic(Problemf(span, "this is past the limit of %d operators in one expression", maxChain).
				Hintf("split it into statements"))
		case branches > maxChain:
			panic(Problemf(span, "this is past the limit of %d branches in one chain", maxChain).
				Hintf("use a switch or a table"))
		}
	}
}
