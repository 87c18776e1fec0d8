package hints

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	callStart    = regexp.MustCompile(`^([\w.]+) ?\(`)
	wholeNumber  = regexp.MustCompile(`^-?\d+$`)
	bindsLoosely = regexp.MustCompile(`[<>=?&|^]|\b(?:and|or|not)\b`)
)

// LoopHeader spells Python's "for names in rest" as our loop. It returns "" if none does the same.
func LoopHeader(names []string, rest string) string {
	over := strings.TrimPrefix(oneLine(rest[:headerEnd(rest)]), "np.")
	call := callStart.FindStringSubmatch(over)
	var function string
	var operands []string
	if call != nil {
		var u use
		function = call[1]
		end := u.readOperands(over, len(call[0])-1)
		if end < len(over) && !slices.Contains(functionNames(), function) {
			return ""
		}
		for _, o := range u.operands {
			if o.name != "" {
				return ""
			}
			operands = append(operands, o.text)
		}
	}
	switch {
	case function == "enumerate" && len(names) == 2 && len(operands) == 1:
		return fmt.Sprintf("for %s, %s := range %s", names[0], names[1], operands[0])
	case len(names) != 1, over == "", strings.Contains(over, ".."):
	case function == "range" && len(operands) == 1:
		return strings.Replace(fmt.Sprintf("for %s := range %s", names[0], operands[0]), "for _ := ", "for ", 1)
	case function == "range" && (len(operands) == 2 || len(operands) == 3):
		return countingLoop(names[0], operands[0], operands[1], append(operands, "1")[2])
	case call == nil, slices.Contains(functionNames(), function):
		return fmt.Sprintf("for _, %s := range %s", names[0], over)
	}
	return ""
}

func headerEnd(text string) int {
	depth := 0
	for i := range len(text) {
		depth += nesting(text[i])
		if depth == 0 && strings.ContainsAny(text[i:i+1], "{:;#\n") {
			return i
		}
	}
	return len(text)
}

func countingLoop(i, start, stop, step string) string {
	if i == "_" {
		i = "turn" // since _ cannot be read
	}
	if !wholeNumber.MatchString(start) {
		start = "int64(" + start + ")" // a narrower counter could wrap before it gets to the end
	}
	tight := func(x string) string { return bracketed(x, !bindsLoosely.MatchString(x)) }
	test, next := i+" < "+tight(stop), i+" += "+step
	switch down := i + " > " + tight(stop); {
	case !wholeNumber.MatchString(step):
		test = tight(step) + " > 0 ? " + test + " : " + down
	case step == "1":
		next = i + "++"
	case step == "-1":
		test, next = down, i+"--"
	case step[0] == '-':
		test = down
	}
	return fmt.Sprintf("for %s := %s; %s; %s", i, start, test, next)
}
