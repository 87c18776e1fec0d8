package difftest_test

import (
	"fmt"
	"slices"
	"strings"
)

// This file writes programs in Python, for testdata/generate.py, which defines convert, store and own.

type pythonPrinter struct {
	outputs []string
	post    *stmt // of the innermost loop
}

func (p program) python() string {
	return pythonPrinter{outputs: texts(p.outputs(), func(a argument) string { return a.name })}.block(p.body)
}

func (py pythonPrinter) block(list []*stmt) string {
	list = slices.DeleteFunc(slices.Clone(list), func(s *stmt) bool { return s == nil })
	return strings.Join(texts(list, py.stmt), "\n")
}

func (py pythonPrinter) stmt(s *stmt) string {
	switch s.kind {
	case assignStmt:
		return py.assignment(s)
	case ifStmt:
		text := fmt.Sprintf("if %s:\n%s", s.cond.python(), indented(py.block(s.body)))
		if s.otherwise != nil {
			text += "\nelse:\n" + indented(py.block(s.otherwise))
		}
		return text
	case forStmt:
		cond := "True"
		if s.cond != nil {
			cond = s.cond.python()
		}
		py.post = s.post
		return fmt.Sprintf("%s\nwhile %s:\n%s", py.block([]*stmt{s.init}), cond, indented(py.block(append(slices.Clip(s.body), s.post))))
	case rangeStmt:
		targets, over := "_", "range(%s)"
		if s.targets != nil {
			targets = joined(s.targets, (*expr).python)
		}
		switch {
		case len(s.targets) > 1:
			over = "enumerate(map(own, %s))"
		case s.values[0].dims != nil:
			over = "range(len(%s))"
		}
		py.post = nil
		return fmt.Sprintf("for %s in %s:\n%s", targets, fmt.Sprintf(over, s.values[0].python()), indented(py.block(s.body)))
	case breakStmt:
		return "break"
	case continueStmt:
		return py.block([]*stmt{py.post}) + "\ncontinue"
	}
	return "assert " + s.cond.python()
}

func (py pythonPrinter) assignment(s *stmt) string {
	if s.op != "=" && s.op != ":=" {
		return fmt.Sprintf("%s %s= %s", s.targets[0].python(), s.op[:len(s.op)-1], s.values[0].python())
	}
	lines := []string{"values = [" + joined(s.values, (*expr).python) + "]"}
	for i, target := range s.targets {
		v := fmt.Sprintf("values[%d]", i)
		if slices.Contains(py.outputs, target.text) {
			v = fmt.Sprintf("store(%s, %s)", target.text, v)
		} else if target.kind == nameExpr && target.dims != nil {
			v = fmt.Sprintf("own(%s)", v)
		}
		lines = append(lines, target.python()+" = "+v)
	}
	return strings.Join(lines, "\n")
}

func (e *expr) python() string {
	if e == nil {
		return ""
	}
	args := texts(e.args, (*expr).python)
	switch {
	case e.kind == choiceExpr:
		operands := e.bracketed(args)
		return fmt.Sprintf("%s if %s else %s", operands[1], operands[0], operands[2])
	case e.kind == convertExpr:
		return fmt.Sprintf("convert(%s, np.%s)", args[0], e.typ.name)
	case e.kind == listExpr:
		return fmt.Sprintf("np.array(%s, np.%s)", e.spell(args), e.typ.name)
	case e.kind != callExpr || slices.Contains([]string{"T", "copy", "len", "abs", "minimum", "maximum"}, e.text):
		return e.spell(args)
	case e.text == "zeros":
		return fmt.Sprintf("np.zeros(%s, np.%s)", args[0], e.typ.name)
	}
	return "np." + e.spell(args)
}
