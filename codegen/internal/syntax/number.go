package syntax

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// maxDigits keeps the time to read an integer small; no type holds one so long.
const maxDigits = 400

var (
	integerForm = regexp.MustCompile(`^(0[xXbBoO]\w+|[1-9][\d_]*|0+)$`)
	floatForm   = regexp.MustCompile(`^([\d_]*\.[\d_]*|[\d_]+)([eE][-+]?\d+)?[fFjJ]?$`)
)

func parseNumber(t token) *Number {
	if n, err := strconv.ParseInt(t.text, 10, 64); err == nil && (t.text[0] != '0' || n == 0) {
		return &Number{Span: t.Span, Int: big.NewInt(n)}
	}
	problem := Problemf(t.Span, "malformed number")
	switch {
	case integerForm.MatchString(t.text):
		if len(t.text) > maxDigits {
			panic(Problemf(t.Span, "this integer is past the limit of %d digits", maxDigits))
		}
		if n, ok := new(big.Int).SetString(t.text, 0); ok {
			return &Number{Span: t.Span, Int: n}
		}
	case strings.Trim(t.text, "0123456789_") == "":
		problem = problem.Hintf("drop the leading zero, or write 0o for octal")
	case floatForm.MatchString(t.text):
		// Too large a number reads as infinity, as in Python.
		x, err := strconv.ParseFloat(strings.TrimRight(t.text, "fFjJ"), 64)
		if !errors.Is(err, strconv.ErrSyntax) {
			return &Number{Span: t.Span, Float: x, Imaginary: strings.ContainsAny(t.text, "jJ")}
		}
	case floatForm.MatchString(strings.TrimSuffix(t.text, "i")):
		problem = problem.Hintf("write %sj for an imaginary number", strings.TrimSuffix(t.text, "i"))
	default:
		problem = problem.Hintf("write 2*x to multiply, and uint32(2) to give a number a type")
	}
	panic(problem)
}
