package codegen

// This file finds the first mistake in a kernel's own CUDA C in the messages of NVRTC, g++ or clang++.
// Package emit has those call the two texts <preamble> and <body>.

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// compileMistake is one error of a compiler.
type compileMistake struct {
	Part    string // "preamble" or "body"
	Message string

	line   int // from 1
	before int // bytes on that line; 0 if not known
}

var (
	anyError  = regexp.MustCompile(`(?m)^(\S+|At end of source:) (?:fatal |catastrophic )?[Ee]rror(?: #[\w-]+)?: (.*)$`)
	userPlace = regexp.MustCompile(`(?m)^<(preamble|body)>[:(](\d+)(?::(\d+))?|at line (\d+) of <(preamble|body)>`)
	caretLine = regexp.MustCompile(`^[ \t]*\^$`)
	// ptxas leaves a name mangled, with its length in front.
	undefined = regexp.MustCompile(`(?:undefined reference to .|undefined symbol: |Unresolved extern function ')` +
		`(?:_Z(\d+))?(\w+)`)
)

// nvrtcIndent comes before NVRTC's copy of a line.
const nvrtcIndent = 2

// undefinedName returns the name of a function that a linker found no definition of, or "".
func undefinedName(log string) string {
	match := undefined.FindStringSubmatch(log)
	if match == nil {
		return ""
	}
	if length, err := strconv.Atoi(match[1]); err == nil && length < len(match[2]) {
		return match[2][:length]
	}
	return match[2]
}

// firstMistake returns the first error of a log, if the user's text has a part in it.
func firstMistake(log string) (m compileMistake, found bool) {
	at := anyError.FindStringSubmatchIndex(log)
	if at == nil {
		return m, false
	}
	where, after := log[at[2]:at[3]], log[at[1]:]
	m.Message = log[at[4]:at[5]]
	if where == "At end of source:" {
		m.Part, m.line = "body", math.MaxInt
		return m, true
	}
	if m.locate(where) {
		if strings.HasSuffix(where, "):") {
			m.readCaret(after)
		}
		return m, true
	}
	// It is in a macro or a template that the user's text used, which a note says before it or after it.
	if next := anyError.FindStringIndex(after); next != nil {
		after = after[:next[0]]
	}
	found = m.locate(log[:at[0]]) || m.locate(after)
	return m, found
}

func (m *compileMistake) locate(text string) bool {
	place := userPlace.FindStringSubmatch(text)
	if place == nil {
		return false
	}
	column, _ := strconv.Atoi(place[3])
	m.Part, m.before = place[1]+place[5], max(column-1, 0)
	m.line, _ = strconv.Atoi(place[2] + place[4])
	return true
}

// readCaret reads what follows the first line of NVRTC's message: any more of that, the
// user's line, and a caret. It gives the column in no other way.
func (m *compileMistake) readCaret(after string) {
	paragraph, _, _ := strings.Cut(strings.TrimPrefix(after, "\n"), "\n\n")
	lines := strings.Split(paragraph, "\n")
	for i := 1; i < len(lines); i++ {
		if caretLine.MatchString(lines[i]) {
			m.before = max(len(lines[i])-1-nvrtcIndent, 0)
			for _, more := range lines[:i-1] {
				m.Message += "\n  " + strings.TrimSpace(more)
			}
			return
		}
	}
}

// Offset returns the mistake's place in its text. For one that is past the end, that is the end.
func (m compileMistake) Offset(text string) (offset int, inside bool) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if number < m.line {
			offset += len(line)
			continue
		}
		line = strings.TrimSuffix(line, "\n")
		rest := line[min(m.before, len(line)):]
		if m.before == 0 {
			rest = strings.TrimLeft(rest, " \t")
		}
		return offset + len(line) - len(rest), true
	}
	return len(text), false
}
