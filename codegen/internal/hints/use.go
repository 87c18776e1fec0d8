package hints

import (
	"regexp"
	"slices"
	"strings"
)

// use is a name in a body, with its operands as the user wrote them. It is read from the text,
// because the operands of another library's function often do not parse.
type use struct {
	name        string
	isCall      bool
	operands    []operand
	standsAlone bool
}

type operand struct{ name, text string }

var (
	comment = regexp.MustCompile(`#.*|\\\n`)
	keyword = regexp.MustCompile(`^(\w+) ?= ?([^=].*)$`)
)

func oneLine(text string) string {
	return strings.Join(strings.Fields(comment.ReplaceAllString(text, " ")), " ")
}

// readUse reads what follows the name body[start:end].
func readUse(body string, start, end int) use {
	u := use{name: strings.ReplaceAll(oneLine(body[start:end]), " ", "")}
	body = body[:end] + comment.ReplaceAllString(strings.TrimLeft(body[end:], " \t"), " ")
	u.isCall = strings.HasPrefix(body[end:], "(")
	if u.isCall {
		end = u.readOperands(body, end)
	}
	u.standsAlone = standsAlone(body, start, end)
	return u
}

// readOperands starts at an opening bracket, and returns the place after the closing one.
func (u *use) readOperands(body string, open int) int {
	depth, from := 0, open+1
	for i := open; i < len(body); i++ {
		depth += nesting(body[i])
		if depth > 1 || depth == 1 && body[i] != ',' {
			continue
		}
		text := oneLine(body[from:i])
		if named := keyword.FindStringSubmatch(text); named != nil {
			u.operands = append(u.operands, operand{named[1], named[2]})
		} else if text != "" {
			u.operands = append(u.operands, operand{text: text})
		}
		from = i + 1
		if depth == 0 {
			return from
		}
	}
	return len(body)
}

func nesting(c byte) int {
	switch c {
	case '(', '[':
		return 1
	case ')', ']':
		return -1
	}
	return 0
}

// advice is the hint for a use of a name that has these rows.
func (u use) advice(rows []recipe) string {
	if rows[0].text == unsupported {
		return notSupported(u.name)
	}
	if text := u.rewritten(rows); text != "" {
		return text
	}
	return "this form of " + u.name + " is not supported, but " + definition(rows)
}

// rewritten says what to write in the place of the use, or returns "" if no row has its form.
func (u use) rewritten(rows []recipe) string {
	const longest = 400 // a generated operand can fill the screen
	var clauses, conditions []string
	for i, r := range rows {
		text, fits := r.fill(u)
		switch {
		case !fits || r.text == unsupported || slices.Contains(conditions, r.condition):
			continue
		case len(text) > longest:
			return definition(rows[i:])
		case r.condition == "":
			clauses = append(clauses, "write "+text)
		default:
			clauses = append(clauses, "for "+r.condition+", write "+text)
		}
		conditions = append(conditions, r.condition)
	}
	return strings.Join(clauses, "; ")
}

// opening matches what comes before a whole expression: a bracket, a comma or an assignment.
var opening = regexp.MustCompile(`(?:^|[(\[,]|[^=!<>]=)$`)

// standsAlone reports whether no operator touches text[start:end].
func standsAlone(text string, start, end int) bool {
	before, after := strings.TrimRight(text[:start], " \t"), strings.TrimLeft(text[end:], " \t")
	closes := after == "" || strings.ContainsAny(after[:1], ")],;}\n")
	return opening.MatchString(before[max(len(before)-2, 0):]) && closes
}

// bracketed puts an expression in brackets, if an operator that touches it could take it apart.
func bracketed(expr string, standsAlone bool) string {
	if standsAlone {
		return expr
	}
	depth := 0
	for i := range len(expr) {
		depth += nesting(expr[i])
		if depth == 0 && strings.ContainsAny(expr[i:i+1], " +-*/%@&|^~!<>=?") {
			return "(" + expr + ")"
		}
	}
	return expr
}
