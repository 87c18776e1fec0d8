package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/passes"
)

// Each pass of a body that takes rows runs again the statements that it needs, so its slices together can be many
// times as long as the body. Those of a long body are cut into functions. The cuts are at the same places in
// each slice, so a function that several have in common is compiled once.
const (
	maxInSlices  = 1024 // operations
	minCutLength = 2 * partLength
)

// sliceParts is what the slices of one source share.
type sliceParts struct {
	position  map[ir.Stmt]int // of each statement in the body
	uses      map[*ir.Var]int // how often that has each variable
	functions map[string]string
}

// slicesOf lists those that a schedule has.
func slicesOf(schedule *passes.Schedule) (list []*passes.Slice) {
	for _, step := range schedule.Steps {
		list = append(list, step.Start, step.Terms)
	}
	for _, pass := range schedule.Passes {
		list = append(list, pass.Emit)
	}
	return slices.DeleteFunc(append(list, schedule.Finish), func(s *passes.Slice) bool { return s == nil })
}

// newSliceParts returns nil if the slices are short enough as they are.
func newSliceParts(program *ir.Program, all []*passes.Slice) *sliceParts {
	weight := 0
	for _, slice := range all {
		weight += slice.Weight
	}
	if weight <= maxInSlices || lengthOf(program.Body) < minCutLength {
		return nil
	}
	p := &sliceParts{position: map[ir.Stmt]int{}, uses: map[*ir.Var]int{}, functions: map[string]string{}}
	ir.Walk(program.Body, func(stmt ir.Stmt) bool {
		p.position[stmt] = len(p.position)
		return true
	})
	ir.Variables(program.Body, func(v *ir.Var) { p.uses[v]++ })
	for _, arg := range program.Args {
		p.uses[arg.Var]++ // by the skeleton
	}
	p.uses[program.Core.Length]++
	p.uses[program.Core.Position]++
	return p
}

// partOf returns the number of the part that a statement of a slice is in, or -1 if it must stay in the slice's own
// function. A slice has its own copy of a branch or a loop, which goes by the first assignment in it.
func (p *sliceParts) partOf(stmt ir.Stmt) int {
	part := -1
	if ir.Contains[*ir.Assert](stmt) || ir.Contains[*ir.Feed](stmt) || ir.Contains[*ir.Invoke](stmt) {
		return part
	}
	ir.Walk(stmt, func(s ir.Stmt) bool {
		if _, isAssign := s.(*ir.Assign); isAssign && part < 0 {
			part = p.position[s] / partLength
		}
		return part < 0
	})
	return part
}

// inParts spells a slice's statements as calls of functions.
func (r *rowWriter) inParts(w *bodyWriter, body *ir.Block) {
	for stmts := body.Flat(); len(stmts) > 0; {
		part, n := r.parts.partOf(stmts[0]), 1
		for n < len(stmts) && r.parts.partOf(stmts[n]) == part {
			n++
		}
		if run := (&ir.Block{Stmts: stmts[:n]}); part < 0 || ir.WeightOf(run) < minPartWeight {
			w.run(run.Stmts)
		} else {
			r.callPart(w, run)
		}
		stmts = stmts[n:]
	}
}

// minPartWeight is the least that is worth a call.
const minPartWeight = 16

// callPart defines the function for some statements, unless another slice has, and calls it.
func (r *rowWriter) callPart(w *bodyWriter, part *ir.Block) {
	inner := r.newWriter()
	inner.body = part
	inner.results = map[ir.Result]string{}
	var params, args []string
	pass := func(param, arg string) { params, args = append(params, param), append(args, arg) }
	isAssigned := assignedIn(part)
	for _, v := range r.parts.sharedVariables(part) {
		if isAssigned[v] {
			pass(computeType(v.DType)+"& "+inner.declare(v), w.variable(v))
		} else {
			pass(computeType(v.DType)+" "+inner.declare(v), w.variable(v))
		}
	}
	// A result goes by value, so that the core and the items can stay in registers.
	ir.Inspect(part, func(x ir.Expr) bool {
		if result, ok := x.(*ir.Result); ok && inner.results[*result] == "" {
			inner.results[*result] = fmt.Sprint("result_", len(inner.results))
			pass(computeType(result.DType)+" "+inner.results[*result], w.expr(result).text)
		}
		return true
	})
	if r.faults {
		pass("u32* status", "status")
	}
	if w.fetchMask != "" {
		inner.fetchMask = "is_valid"
		pass("bool is_valid", w.fetchMask)
	}
	inner.statements(part)
	w.before.WriteString(inner.before.String())
	body := strings.Join(inner.hoisted, "") + inner.text.String()
	definition := fmt.Sprintf("(%s) {\n%s}\n", strings.Join(params, ", "), body)
	if r.parts.functions[definition] == "" {
		r.parts.functions[definition] = fmt.Sprint("part_", len(r.parts.functions))
		w.before.WriteString("__device__ __noinline__ void " + r.parts.functions[definition] + definition)
	}
	w.line("%s;", call(r.parts.functions[definition], args...).text)
}

// sharedVariables lists those that a part has in common with the rest of the body.
func (p *sliceParts) sharedVariables(part *ir.Block) (shared []*ir.Var) {
	uses := map[*ir.Var]int{}
	ir.Variables(part, func(v *ir.Var) {
		if uses[v] == 0 {
			shared = append(shared, v)
		}
		uses[v]++
	})
	return slices.DeleteFunc(shared, func(v *ir.Var) bool { return uses[v] == p.uses[v] })
}

func assignedIn(part *ir.Block) map[*ir.Var]bool {
	isAssigned := map[*ir.Var]bool{}
	ir.Walk(part, func(stmt ir.Stmt) bool {
		if s, ok := stmt.(*ir.Assign); ok {
			isAssigned[s.Var] = true
		}
		return true
	})
	ir.Inspect(part, func(x ir.Expr) bool {
		if let, ok := x.(*ir.Let); ok {
			for _, step := range let.Steps {
				isAssigned[step.Var] = true
			}
		}
		return true
	})
	return isAssigned
}
