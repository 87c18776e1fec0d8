// Package syntax parses a kernel's signature and body. It is the first stage of
// the compiler, and owns the errors that point into the user's text.
package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The limits on a kernel's text.
const (
	MaxBytes   = 1 << 20
	MaxNesting = 200
	MaxArgs    = 64
	MaxDims    = 16 // that have names
)

// Source is one text that the user wrote.
type Source struct {
	Name string // "body", "signature" or "preamble"
	Text string

	copies *copies // of the functions that a body calls
}

// Span is a range of bytes in a Source, or in a function that is inlined there.
type Span struct{ Start, End int }

// Nowhere is the place of a problem in a kernel that has no text of its own.
var Nowhere = Span{-1, -1}

// Pos returns s, so that a node has a position by embedding a Span.
func (s Span) Pos() Span { return s }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Start, last.End} }

// Error is a Problem that has been found in its Source.
type Error struct {
	Problem
	Part         string // the Source's name
	Line, Column int    // from 1
	Excerpt      string // the line, a caret under the place, and the same for any calls that led there
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.Part, e.Line, e.Column, e.Message)
}

// Problem is a mistake in a kernel's text.
type Problem struct {
	Span    Span
	Message string
	Hint    string
	Cause   error
}

// Problemf describes a mistake at a span.
func Problemf(at Span, format string, args ...any) Problem {
	return Problem{Span: at, Message: fmt.Sprintf(format, args...)}
}

// Hintf returns p with a hint.
func (p Problem) Hintf(format string, args ...any) Problem {
	p.Hint = fmt.Sprintf(format, args...)
	return p
}

// Because returns p with a cause for errors.Is to find.
func (p Problem) Because(cause error) Problem {
	p.Cause = cause
	return p
}

// Catch is deferred, to turn a panic with a Problem into an error in s. The
// parser and the checker stop at the first mistake that way, as go/parser does.
func (s Source) Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case Problem:
		*err = s.Locate(r)
	default:
		panic(r)
	}
}

// Locate finds a problem's place in s.
func (s Source) Locate(p Problem) *Error {
	if p.Span == Nowhere {
		return &Error{Problem: p}
	}
	p = s.outOfPrelude(p)
	p.Message, p.Hint = withoutSuffixes(p.Message), withoutSuffixes(p.Hint)
	e := s.place(p)
	e.Excerpt += s.callsTo(p.Span)
	return e
}

// place finds the line and the column of a problem, in the text that has it.
func (s Source) place(p Problem) *Error {
	s, at := s.Resolve(p.Span)
	lineStart := strings.LastIndexByte(s.Text[:at.Start], '\n') + 1
	before := s.Text[lineStart:at.Start]
	rest, _, _ := strings.Cut(s.Text[at.Start:], "\n")
	marked := rest[:min(len(rest), at.End-at.Start)]
	return &Error{
		Problem: p,
		Part:    s.Name,
		Line:    1 + strings.Count(s.Text[:lineStart], "\n"),
		Column:  1 + utf8.RuneCountInString(before),
		Excerpt: excerpt([]rune(before), []rune(rest), utf8.RuneCountInString(marked)),
	}
}

// excerpt shows a line with a caret under the start of rest.
func excerpt(before, rest []rune, marked int) string {
	const context = 60 // generated bodies can be one very long line
	if len(before)+len(rest) == 0 {
		return ""
	}
	if len(before) > context {
		before = append([]rune("..."), before[len(before)-context:]...)
	}
	if len(rest) > context {
		rest = append(rest[:context], []rune("...")...)
	}
	line := strings.ReplaceAll(string(before)+string(rest), "\t", " ")
	underline := "^" + strings.Repeat("~", max(min(marked, context)-1, 0))
	return "    " + line + "\n    " + strings.Repeat(" ", len(before)) + underline
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// newSource evens out how editors save a text, and refuses a text past the limit.
func newSource(name, text string) (Source, error) {
	s := Source{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
	if len(s.Text) > MaxBytes {
		return s, s.Locate(Problemf(Span{}, "the %s has %d bytes, past the limit of 1 MiB", name, len(s.Text)))
	}
	s.Text = lineEnds.Replace(s.Text)
	return s, nil
}
