package emit

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
)

// folds spells the states of a program's reductions and scans. Each state is a struct whose
// combine() joins a later one to it, and each step has a struct of its folds' states.
type folds struct {
	places map[*ir.Fold]foldPlace
	types  map[string]string // the name of the struct that has each text
	text   strings.Builder   // their definitions

	ascending bool
}

type foldPlace struct {
	step  int
	field string
	cType string
}

// newFolds takes whether a thread meets a core's elements in the order of their positions.
func newFolds(schedule *passes.Schedule, ascending bool) *folds {
	f := &folds{places: map[*ir.Fold]foldPlace{}, types: map[string]string{}, ascending: ascending}
	for i, step := range schedule.Steps {
		var fields, nones, joins, nearJoins, located []string
		commutes := true // to the last bit, which Moments does not
		for j, fold := range step.Folds {
			p := foldPlace{i, fmt.Sprint("fold", j), f.stateType(fold)}
			f.places[fold], commutes = p, commutes && fold.Order == ir.AnyOrder && fold.Kind != ir.Moments
			fields, nones = append(fields, fmt.Sprintf("  %s %s;\n", p.cType, p.field)), append(nones, none(fold))
			joins = append(joins, fmt.Sprintf("%s.combine(b.%[1]s, status)", p.field))
			nearJoins = append(nearJoins, nearJoin(fold, p.field, ascending))
			if located = append(located, p.field); ascending && fold.IsArg() {
				located[j] += ".located(locate)"
			}
		}
		fmt.Fprintf(&f.text, `struct Step%d {
%s  static constexpr bool COMMUTES = %[6]t;
  __device__ static Step%[1]d identity() { return {%[3]s}; }
  __device__ __forceinline__ Step%[1]d combine(Step%[1]d b, u32* status) const { return {%[4]s}; }
  __device__ __forceinline__ Step%[1]d combine_near(Step%[1]d b, u32* status) const { return {%[7]s}; }
  template <class Locate>
  __device__ __forceinline__ Step%[1]d located(Locate locate) const { return {%[8]s}; }
};
static_assert(sizeof(Step%[1]d) <= %[5]d, "the planner counts on this");

`, i, strings.Join(fields, ""), strings.Join(nones, ", "), strings.Join(joins, ", "), step.Bytes, commutes, strings.Join(nearJoins, ", "), strings.Join(located, ", "))
	}
	return f
}

// nearJoin spells a cheaper join for the few terms that one thread has loaded together.
func nearJoin(fold *ir.Fold, field string, ascending bool) string {
	switch {
	case fold.Narrow:
		return fmt.Sprintf("{%s(i32(%s.part0) + i32(b.%[2]s.part0))}", computeType(fold.Types[0]), field)
	case fold.IsArg() && ascending:
		return fmt.Sprintf("%s.combine_near(b.%[1]s)", field)
	}
	return fmt.Sprintf("%s.combine(b.%[1]s, status)", field)
}

func none(fold *ir.Fold) string {
	switch {
	case fold.Neutral == nil:
		return "{}"
	case fold.IsArg():
		return "{" + literal(fold.Neutral) + ", ~index_t(0)}"
	}
	return "{" + literal(fold.Neutral) + "}"
}

// stateTemplates names the device library's state for each kind of fold that has no operator.
var stateTemplates = map[ir.FoldKind]string{ir.ArgMin: "ArgMin", ir.ArgMax: "ArgMax", ir.Moments: "Moments"}

// stateType names the C type of a fold's state, and defines it if need be.
func (f *folds) stateType(fold *ir.Fold) string {
	if fold.Kind != ir.ByOperator {
		return stateTemplates[fold.Kind] + "<" + computeType(fold.Types[0]) + ">"
	}
	const self = "$State"
	text := operatorState(fold, self)
	if f.types[text] == "" {
		f.types[text] = fmt.Sprint("State", len(f.types))
		f.text.WriteString(strings.ReplaceAll(text, self, f.types[text]))
	}
	return f.types[text]
}

// operatorState defines the state of a fold that has an operator.
func operatorState(fold *ir.Fold, name string) string {
	var fields, before, operands, results []string
	for i, t := range fold.Types {
		fields = append(fields, fmt.Sprintf("%s part%d;", computeType(t), i))
		results = append(results, fmt.Sprint("arg", fold.Results[i]))
	}
	if fold.HasEmptyFlag() {
		fields, results = append(fields, "u32 has_terms;"), append(results, "true")
		before = append(before, "if (!has_terms) return b;", "if (!b.has_terms) return *this;")
	}
	for i, arg := range fold.Operator.Args {
		operand, parts := "{}", len(fold.Types)
		if part := fold.Operands[i]; part >= 0 {
			operand = fmt.Sprint([]string{"", "b."}[part/parts], "part", part%parts)
		}
		if arg.Out {
			before = append(before, fmt.Sprintf("%s arg%d = %s;", computeType(arg.Var.DType), i, operand))
			operand = fmt.Sprint("arg", i)
		}
		operands = append(operands, operand)
	}
	join := strings.ReplaceAll(strings.TrimSpace(renderOperator(fold.Operator)), "\n", "\n  ")
	return fmt.Sprintf(`struct %s {
  %s
  static %s
  __device__ __forceinline__ %[1]s combine(%[1]s b, u32* status) const {
    %[4]s
    join(%s, status);
    return {%s};
  }
};

`, name, strings.Join(fields, "\n  "), join, strings.Join(before, "\n    "), strings.Join(operands, ", "), strings.Join(results, ", "))
}

// term spells the state that has just one term.
func (f *folds) term(fold *ir.Fold, parts []string) string {
	switch {
	case fold.Kind == ir.Moments:
		return f.places[fold].cType + "::of(" + parts[0] + ")"
	case fold.IsArg() && f.ascending:
		return f.places[fold].cType + "::near(" + parts[0] + ", " + parts[1] + ")"
	case fold.IsArg():
		parts[1] = "index_t(" + parts[1] + ")"
	case fold.HasEmptyFlag():
		parts = append(parts, "true")
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// result spells a part of a reduction's last state, or of a scan's at the current element.
func (f *folds) result(r *ir.Result) string {
	p, owner := f.places[r.Fold], "core"
	if r.Fold.Scan {
		owner = "item"
	}
	return partOf(r, fmt.Sprintf("%s.step_%d.%s", owner, p.step, p.field))
}

func partOf(r *ir.Result, state string) string {
	switch r.Fold.Kind {
	case ir.ByOperator:
		return fmt.Sprint(state, ".part", r.Part)
	case ir.Moments:
		return state + ".squares"
	}
	return "i64(" + state + ".index)"
}
