package emit

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// folds spells the states of a program's reductions and scans. Each state
// is a struct, and a.combine(b) is the state after the terms of a and those of b.
type folds struct {
	names   *foldNames
	states  map[*ir.Fold]foldState
	defined map[string]string // the name of the struct that has each text
	text    strings.Builder   // their definitions

	// ascending says that a thread meets a core's elements in the order of their
	// positions, so that the terms of an ArgMin or an ArgMax need only be counted.
	ascending bool
}

// foldState is a fold's state, as C has it.
type foldState struct {
	name  string // after what it computes, as in max_x
	cType string
}

func newFolds(variables *names) *folds {
	return &folds{names: newFoldNames(variables), states: map[*ir.Fold]foldState{}, defined: map[string]string{}}
}

// declare names a fold's state, and defines its type if need be.
func (f *folds) declare(fold *ir.Fold) foldState {
	if _, ok := f.states[fold]; !ok {
		f.states[fold] = foldState{f.names.value(fold.Name), f.stateType(fold)}
	}
	return f.states[fold]
}

// stateTemplates names the device library's state for each kind of fold that has no operator.
var stateTemplates = map[ir.FoldKind]string{ir.ArgMin: "ArgMin", ir.ArgMax: "ArgMax", ir.Moments: "Moments"}

// stateType gives one type to all the folds that have the same operator.
func (f *folds) stateType(fold *ir.Fold) string {
	if fold.Kind != ir.ByOperator {
		return stateTemplates[fold.Kind] + "<" + computeType(fold.Types[0]) + ">"
	}
	const self = "$State"
	text := operatorState(fold, self)
	if f.defined[text] == "" {
		f.defined[text] = f.names.cType(operatorName(fold.Operator) + "_state")
		f.text.WriteString(strings.ReplaceAll(text, self, f.defined[text]))
	}
	return f.defined[text]
}

// operatorName returns that of the function which is all that an operator does, if there is one.
func operatorName(operator *ir.Program) string {
	if stmts := operator.Body.Stmts; len(stmts) == 1 {
		if assign, ok := stmts[0].(*ir.Assign); ok {
			if apply, ok := assign.X.(*ir.Apply); ok {
				return apply.Op.Name()
			}
		}
	}
	return "operator"
}

const operatorStateText = `struct %[1]s {
  %[2]s
  static %[3]s
  __device__ __forceinline__ %[1]s combine(%[1]s b, u32* status) const {
    %[4]s
  }
};

`

// operatorState defines the state of a fold that has an operator.
func operatorState(fold *ir.Fold, name string) string {
	var fields, combine, results []string
	for i, t := range fold.Types {
		fields = append(fields, computeType(t)+" "+partName(fold, i)+";")
		results = append(results, fmt.Sprint("arg", fold.Results[i]))
	}
	if fold.HasEmptyFlag() {
		fields = append(fields, "u32 has_terms;")
		results = append(results, "true")
		combine = append(combine, "if (!has_terms) return b;", "if (!b.has_terms) return *this;")
	}
	var operands []string
	for i, arg := range fold.Operator.Args {
		operand := operandOf(fold, i)
		if arg.Out {
			combine = append(combine, fmt.Sprintf("%s arg%d = %s;", computeType(arg.Var.DType), i, operand))
			operand = fmt.Sprint("arg", i)
		}
		operands = append(operands, operand)
	}
	combine = append(combine, "apply("+strings.Join(operands, ", ")+", status);", "return "+braced(results...)+";")
	apply := strings.ReplaceAll(strings.TrimSpace(renderOperator(fold.Operator)), "\n", "\n  ")
	return fmt.Sprintf(operatorStateText, name, strings.Join(fields, "\n  "), apply, strings.Join(combine, "\n    "))
}

// operandOf spells what one of an operator's arguments starts as, inside combine.
func operandOf(fold *ir.Fold, arg int) string {
	part, parts := fold.Operands[arg], len(fold.Types)
	switch {
	case part < 0:
		return "{}"
	case part < parts:
		return partName(fold, part)
	}
	return "b." + partName(fold, part-parts)
}

// partName names a field of the state of a fold that has an operator.
func partName(fold *ir.Fold, part int) string {
	if len(fold.Types) == 1 {
		return "value"
	}
	return fmt.Sprint("value", part)
}

func braced(items ...string) string { return "{" + strings.Join(items, ", ") + "}" }

// identity spells the state that has had no term.
func identity(fold *ir.Fold) string {
	switch {
	case fold.Neutral == nil:
		return "{}"
	case fold.IsArg():
		return braced(literal(fold.Neutral), "~index_t(0)")
	}
	return braced(literal(fold.Neutral))
}

// term spells the state that has just one term.
func (f *folds) term(fold *ir.Fold, parts []string) string {
	switch {
	case fold.Kind == ir.Moments:
		return call(f.states[fold].cType+"::of", parts[0]).text
	case fold.IsArg() && f.ascending:
		return call(f.states[fold].cType+"::of_local", parts...).text
	case fold.IsArg():
		return braced(parts[0], "index_t("+parts[1]+")")
	case fold.HasEmptyFlag():
		return braced(append(parts, "true")...)
	}
	return braced(parts...)
}

// partOf spells a result, given its fold's state.
func partOf(r *ir.Result, state string) string {
	switch r.Fold.Kind {
	case ir.ByOperator:
		return state + "." + partName(r.Fold, r.Part)
	case ir.Moments:
		return state + ".squares"
	}
	return "i64(" + state + ".index)"
}
