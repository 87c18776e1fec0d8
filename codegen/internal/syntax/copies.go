package syntax

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// Each inlined copy of a function has a range of positions of its own, past the end of any text. So a Span alone says
// which line it is on, and which calls led there.

// copies holds a body's, in the order of their positions.
type copies struct {
	list []functionCopy
	end  int
}

type functionCopy struct {
	*Inlined
	start     int
	outermost Span // the call in the body
}

// add gives a copy its positions, and returns what turns those of its function into them.
func (c *copies) add(inlined *Inlined) (shift int) {
	start, outermost := max(c.end, MaxBytes)+1, inlined.Span
	if caller := c.at(inlined.Span); caller != nil {
		outermost = caller.outermost
	}
	c.list = append(c.list, functionCopy{inlined, start, outermost})
	c.end = start + inlined.Func.End - inlined.Func.Start
	return start - inlined.Func.Start
}

// at returns the copy in which a span starts, or nil if it starts in the body's own text.
func (c *copies) at(s Span) *functionCopy {
	if c == nil || s.Start <= MaxBytes {
		return nil
	}
	return &c.list[sort.Search(len(c.list), func(i int) bool { return c.list[i].start > s.Start })-1]
}

// Outermost returns the call in the body's own text that led to a span, or the span itself if it is there.
func (s Source) Outermost(at Span) Span {
	if in := s.copies.at(at); in != nil {
		return in.outermost
	}
	_, at = s.Resolve(at)
	return at
}

// Line returns the line of the body, from 1, that a span is on or was called from.
func (s Source) Line(at Span) int {
	return 1 + strings.Count(s.Text[:max(s.Outermost(at).Start, 0)], "\n")
}

// Resolve returns the text that a span was parsed from, and its place there. One that was made from the ends of two
// texts is cut to its first character.
func (s Source) Resolve(at Span) (Source, Span) {
	end := len(s.Text)
	if in := s.copies.at(at); in != nil {
		shift := in.start - in.Func.Start
		s, end = in.Func.source, in.Func.End
		at = Span{at.Start - shift, at.End - shift}
	}
	if at.End < at.Start || at.End > end {
		at.End = min(at.Start+1, end)
	}
	return s, at
}

// TextOf returns what was written at a span.
func (s Source) TextOf(at Span) string {
	s, at = s.Resolve(at)
	return s.Text[at.Start:at.End]
}

// outOfPrelude moves a problem in the prelude to the user's call. If it is about a parameter, it goes to the operand.
func (s Source) outOfPrelude(p Problem) Problem {
	var called *Func
	for in := s.copies.at(p.Span); in != nil && in.Func.BuiltIn(); in = s.copies.at(p.Span) {
		param := s.TextOf(p.Span) + in.Suffix
		p.Span, called = in.Span, in.Func
		for _, operand := range in.Operands {
			if isDefault := operand.Start >= in.start; operand.Targets[0].Text == param && !isDefault {
				p.Span = operand.Span
			}
		}
	}
	if called != nil {
		p.Message = "in " + called.Name.Text + ": " + p.Message
	}
	return p
}

// callsTo shows the calls that led to a span, from the innermost.
func (s Source) callsTo(at Span) string {
	var notes strings.Builder
	for in := s.copies.at(at); in != nil; in = s.copies.at(in.Span) {
		note := s.place(Problemf(in.Span, "in this call of %s", in.Func.Name.Text))
		notes.WriteString("\n" + note.Error() + "\n" + note.Excerpt)
	}
	return notes.String()
}

// suffixMark cannot be in a name that was parsed.
const suffixMark = "·"

// Suffix returns one that makes a name differ from all that were written, and from those with another number.
func Suffix(number int) string { return suffixMark + strconv.Itoa(number) }

// AsWritten returns a name without its suffix.
func AsWritten(name string) string {
	name, _, _ = strings.Cut(name, suffixMark)
	return name
}

var suffixes = regexp.MustCompile(suffixMark + `\d+`)

func withoutSuffixes(text string) string { return suffixes.ReplaceAllString(text, "") }
