package difftest_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file writes programs in the kernel language.

func (p program) String() string { return p.signature() + "\n\n" + p.text() }

func (p program) signature() string {
	return joined(p.inputs(), argument.String) + " -> " + joined(p.outputs(), argument.String)
}

func (a argument) String() string {
	switch {
	case a.typ == weak:
		return a.name
	case a.dims == nil:
		return a.typ.name + " " + a.name
	}
	return fmt.Sprintf("%s %s[%s]", a.typ.name, a.name, strings.Join(a.dims, ","))
}

func (p program) text() string { return strings.Join(texts(p.body, (*stmt).String), "\n") }

func (s *stmt) String() string {
	if s == nil {
		return ""
	}
	switch s.kind {
	case assignStmt:
		if s.op == "++" || s.op == "--" {
			return s.targets[0].String() + s.op
		}
		return joined(s.targets, (*expr).String) + " " + s.op + " " + joined(s.values, (*expr).String)
	case ifStmt:
		if len(s.otherwise) == 0 {
			return fmt.Sprintf("if %s %s", s.cond, block(s.body))
		}
		return fmt.Sprintf("if %s %s else %s", s.cond, block(s.body), block(s.otherwise))
	case forStmt, rangeStmt:
		return s.header() + " " + block(s.body)
	case breakStmt:
		return "break"
	case continueStmt:
		return "continue"
	}
	return "assert " + s.cond.String()
}

func (s *stmt) header() string {
	switch {
	case s.kind == rangeStmt && s.targets == nil:
		return fmt.Sprintf("for range %s", s.values[0])
	case s.kind == rangeStmt:
		return fmt.Sprintf("for %s %s range %s", joined(s.targets, (*expr).String), s.op, s.values[0])
	case s.post != nil:
		return fmt.Sprintf("for %s; %s; %s", s.init, s.cond, s.post)
	case s.cond != nil:
		return fmt.Sprintf("for %s", s.cond)
	}
	return "for"
}

func block(list []*stmt) string {
	text := strings.Join(texts(list, (*stmt).String), "\n")
	if !strings.Contains(text, "\n") {
		return "{ " + text + " }"
	}
	return "{\n" + indented(text) + "\n}"
}

func (e *expr) String() string {
	if e == nil {
		return ""
	}
	args := texts(e.args, (*expr).String)
	switch {
	case e.kind == choiceExpr:
		operands := e.bracketed(args)
		return fmt.Sprintf("%s ? %s : %s", operands[0], operands[1], operands[2])
	case e.kind == convertExpr:
		return fmt.Sprintf("%s(%s)", e.typ.name, args[0])
	case e.kind == callExpr && e.text == "zeros":
		return fmt.Sprintf("zeros(%s, dtype=%s)", args[0], e.typ.name)
	}
	return e.spell(args)
}

// spell writes what looks the same in a kernel and in Python, given the texts of its operands.
func (e *expr) spell(args []string) string {
	switch e.kind {
	case nameExpr:
		return e.text
	case numberExpr:
		return strconv.Itoa(e.number)
	case binaryExpr:
		return strings.Join(e.bracketed(args), " "+e.text+" ")
	case notExpr:
		return "not " + e.bracketed(args)[0]
	case listExpr:
		return "[" + strings.Join(args, ", ") + "]"
	case indexExpr:
		return e.bracketed(args)[0] + "[" + strings.Join(args[1:], ", ") + "]"
	case sliceExpr:
		if e.number != 1 {
			args = append(args, strconv.Itoa(e.number))
		}
		return strings.Join(args, ":")
	}
	switch {
	case e.text == "T":
		return e.bracketed(args)[0] + ".T"
	case e.text == "copy":
		return e.bracketed(args)[0] + ".copy()"
	case e.number != allAxes:
		args = append(args, fmt.Sprint("axis=", e.number))
	}
	return e.text + "(" + strings.Join(args, ", ") + ")"
}

// precedence is that of an operator, or 0 where it and its operands always get brackets.
func (e *expr) precedence() int {
	switch {
	case e.kind == choiceExpr || e.kind == notExpr:
		return 0
	case e.kind != binaryExpr:
		return 5
	case slices.Contains(comparisons, e.text):
		return 2
	}
	return map[string]int{"and": 1, "or": 1, "+": 3, "-": 3, "*": 4, "//": 4, "%": 4, "@": 4}[e.text]
}

func (e *expr) bracketed(args []string) []string {
	operands := slices.Clone(args)
	for i, arg := range e.args {
		if inner := arg.precedence(); inner < 5 && (inner <= e.precedence() || e.precedence() == 0) {
			operands[i] = "(" + args[i] + ")"
		}
	}
	return operands
}

func texts[T any](list []T, text func(T) string) []string {
	result := make([]string, len(list))
	for i, item := range list {
		result[i] = text(item)
	}
	return result
}

func joined[T any](list []T, text func(T) string) string {
	return strings.Join(texts(list, text), ", ")
}

func indented(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }
