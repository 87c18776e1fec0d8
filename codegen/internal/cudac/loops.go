package cudac

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// NVRTC miscounts the iterations of the user's loops as it does ours, so their exits get the same helper.

// Helper is the device function that a test is passed through.
const Helper = "unanalysed"

const testStart, testEnd = "gpuelem::" + Helper + "((bool)(", ")/*gpuelem*/)"

// WithTestsHidden returns a text in which each test that may end a loop early goes through Helper. No line moves.
func WithTestsHidden(text syntax.CUDA) string {
	marks := map[int]string{}
	for _, conditions := range []bool{true, false} {
		list, _ := preprocess(text.Code, conditions)
		if !list.pair() {
			continue
		}
		for _, test := range list.loopTests() {
			if at := test[0].To(test[len(test)-1].Span); !strings.Contains(text.Code[at.Start:at.End], "#") {
				marks[at.Start], marks[at.End] = testStart, testEnd
			}
		}
	}
	var hidden strings.Builder
	done := 0
	for _, at := range slices.Sorted(maps.Keys(marks)) {
		hidden.WriteString(text.Text[done:at] + marks[at])
		done = at
	}
	return hidden.String() + text.Text[done:]
}

// AsWritten undoes WithTestsHidden, and finds a place in the result again.
func AsWritten(text string, at int) (_ int, written string) {
	moved := at
	for _, mark := range markForm.FindAllStringIndex(text, -1) {
		moved -= max(0, min(mark[1], at)-mark[0])
	}
	return moved, markForm.ReplaceAllString(text, "")
}

var markForm = regexp.MustCompile(regexp.QuoteMeta(testStart) + "|" + regexp.QuoteMeta(testEnd))

func (list tokens) loopTests() (tests []tokens) {
	add := func(start, end int) {
		isDeclaration := list.find(start, "=", "{") < end
		if end > start && !isDeclaration && !list.is(start, "true", "1") {
			tests = append(tests, list[start:end])
		}
	}
	loopEnd, hasJump := 0, false // of the outermost loop
	for i := 0; i < len(list); i++ {
		if i >= loopEnd && list.is(i, "for", "while", "do") {
			loopEnd = min((&flow{reading: &reading{}, tokens: list}).statement(i), len(list))
			hasJump = list[i:loopEnd].has("break", "continue", "return", "goto")
		}
		switch hasHeader := list.is(i+1, "("); {
		case list.is(i, "constexpr") && !list.is(i-1, "if"):
			i = list.find(i, "{", ";")
			if list.is(i, "{") {
				i = list[i].partner // the compiler may have to run it
			}
		case hasHeader && list.is(i, "for"):
			start := list.find(i+2, ";") + 1
			if end := list.find(start, ";"); list.is(start-1, ";") && !list.isCounting(start, end) {
				add(start, end)
			}
		case hasHeader && (list.is(i, "while") || list.is(i, "if") && i < loopEnd && hasJump):
			start := i + 2
			if initEnd := list.find(start, ";"); list.is(initEnd, ";") {
				start = initEnd + 1
			}
			add(start, list[i+1].partner)
		}
	}
	return tests
}

// isCounting reports whether a for's test and its step are those of a counter that approaches its bound, as in
// i < n; i++.
func (list tokens) isCounting(test, end int) bool {
	if list.find(test, "&&", "||", "&", "|", "?", "and", "or", ",", ";") < end {
		return false
	}
	counter := list.text(test)
	up, by := "++", "+="
	switch {
	case list.is(test+1, ">", ">="):
		up, by = "--", "-="
	case !list.is(test+1, "<", "<="):
		return false
	}
	step := end + 1
	return list.is(step, counter) && list.is(step+1, up) && list.is(step+2, ")") ||
		list.is(step, up) && list.is(step+1, counter) && list.is(step+2, ")") ||
		list.is(step, counter) && list.is(step+1, by) && list.isNumber(step+2) && list.is(step+3, ")")
}
