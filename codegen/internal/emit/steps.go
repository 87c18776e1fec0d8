package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
)

// Step is some folds that run together, as C has them. Its struct is the monoid that the device library
// reduces and scans, whose methods math/states.cuh describes. The function Name_terms gives
// an element's terms, and Name_start any that come before them all.
type Step struct {
	Name string // of its field in Item, and in Core if it is a reduction
	Type string

	*passes.Step
	folds *folds
}

// newStep names one after its folds.
func newStep(f *folds, step *passes.Step) *Step {
	var names []string
	for _, fold := range step.Folds {
		names = append(names, f.declare(fold).name)
	}
	name := names[0]
	switch {
	case len(names) == 2:
		name = f.names.value(name + "_and_" + names[1])
	case len(names) > 2:
		name = f.names.value(name + "_and_more")
	}
	return &Step{Name: name, Type: f.names.cType(name), Step: step, folds: f}
}

// isSingle reports whether it has one fold. Its struct then derives from that
// fold's state, and otherwise has a field for each.
func (s *Step) isSingle() bool { return len(s.Folds) == 1 }

// stateIn spells one fold's state, given the step's.
func (s *Step) stateIn(step string, fold *ir.Fold) string {
	if s.isSingle() {
		return step
	}
	return step + "." + s.folds.states[fold].name
}

// assign spells the statement that sets one fold's state, given the step's.
func (s *Step) assign(step string, fold *ir.Fold, state string) string {
	if s.isSingle() {
		state = braced(state)
	}
	return s.stateIn(step, fold) + " = " + state + ";"
}

// definition returns the struct.
func (s *Step) definition() string {
	var text strings.Builder
	if s.isSingle() {
		fmt.Fprintf(&text, "struct %s : %s {\n", s.Type, s.folds.states[s.Folds[0]].cType)
	} else {
		fmt.Fprintf(&text, "struct %s {\n", s.Type)
		for _, fold := range s.Folds {
			fmt.Fprintf(&text, "  %s %s;\n", s.folds.states[fold].cType, s.folds.states[fold].name)
		}
	}
	fmt.Fprintf(&text, "  static constexpr bool COMMUTES = %t;\n", !slices.ContainsFunc(s.Folds, mayNotCommute))
	text.WriteString(s.method("static %s identity()", identity))
	text.WriteString(s.method("__forceinline__ %s combine(%[1]s b, u32* status) const", s.combine))
	text.WriteString(s.method("__forceinline__ %s combine_local(%[1]s b, u32* status) const", s.combineLocal))
	text.WriteString("  template <class Locate>\n")
	text.WriteString(s.method("__forceinline__ %s located(Locate locate) const", s.located))
	fmt.Fprintf(&text, "};\nstatic_assert(sizeof(%s) <= %d, \"the planner counts on this\");\n\n", s.Type, s.Bytes)
	return text.String()
}

// method defines one that returns the struct, given a format for its heading and how to spell each fold's state.
func (s *Step) method(heading string, spell func(*ir.Fold) string) string {
	const maxLine = 120
	var states []string
	for _, fold := range s.Folds {
		states = append(states, spell(fold))
	}
	start := "  __device__ " + fmt.Sprintf(heading, s.Type) + " {"
	if line := start + " return " + braced(states...) + "; }"; len(line) <= maxLine {
		return line + "\n"
	}
	return start + "\n    return {" + strings.Join(states, ",\n            ") + "};\n  }\n"
}

// mayNotCommute is to the last bit, which Moments does not.
func mayNotCommute(fold *ir.Fold) bool { return fold.Order != ir.AnyOrder || fold.Kind == ir.Moments }

// countsTerms reports whether a fold's terms have their numbers in the place of their positions.
func (s *Step) countsTerms(fold *ir.Fold) bool { return fold.IsArg() && s.folds.ascending }

// member spells one of a fold's state, inside a method.
func (s *Step) member(fold *ir.Fold, name string) string {
	if s.isSingle() {
		return s.folds.states[fold].cType + "::" + name
	}
	return s.folds.states[fold].name + "." + name
}

func (s *Step) combine(fold *ir.Fold) string {
	return call(s.member(fold, "combine"), s.stateIn("b", fold), "status").text
}

func (s *Step) combineLocal(fold *ir.Fold) string {
	b := s.stateIn("b", fold)
	switch {
	case fold.Narrow:
		return fmt.Sprintf("{%s(i32(%s) + i32(%s.value))}", computeType(fold.Types[0]), s.member(fold, "value"), b)
	case s.countsTerms(fold):
		return call(s.member(fold, "combine_later"), b).text
	}
	return s.combine(fold)
}

func (s *Step) located(fold *ir.Fold) string {
	switch {
	case s.countsTerms(fold):
		return s.member(fold, "located(locate)")
	case s.isSingle():
		return "*this"
	}
	return s.folds.states[fold].name
}
