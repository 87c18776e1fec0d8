package staged

import (
	"errors"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/raise"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// maxPartSteps is about how many are planned at a time, so that a long loop takes no more memory than a short one.
const maxPartSteps = 4096

// errNeedsParts says that a call which was to be planned whole has too many steps for that.
var errNeedsParts = errors.New("the call must be planned in parts")

// runner follows a split's instructions, and adds the steps of each stage that it meets to a plan.
type runner struct {
	*split
	program *program
	call    *kind.Call
	args    kind.Iterator // the call's operands, with their scalars converted
	shape   []int         // of the call's cores
	dims    []int64

	plan *kind.Plan
	// inParts says that the plan may have a Rest. No output is then written before the
	// last part, so that a part which finds no memory leaves them all as they were.
	inParts    bool
	skipsLoops bool // each ends with its present iteration, for a dry run that has seen enough
	isTooLarge bool // the plan ends at a temporary that no device has room for
	ran        []ranStage
	state

	planners  map[*compiled]kind.StagePlanner
	stagePlan kind.Plan
}

// state is all that changes as the instructions run.
type state struct {
	next   int     // instruction
	core   int     // among the call's, if the host takes them one by one; otherwise -1
	values []int64 // of the host's symbols
	memory
}

func (s *state) clone() state {
	return state{s.next, s.core, slices.Clone(s.values), s.memory.clone()}
}

func newRunner(p *program) runner {
	return runner{program: p, args: kind.Iterator{Checked: p.Checked}, planners: map[*compiled]kind.StagePlanner{}}
}

func (r *runner) start(call *kind.Call, shape []int, operands []kind.Operand, dims []int64) error {
	r.call = call
	r.shape, r.dims = shape, dims
	return r.args.Start(shape, operands)
}

// run plans a call, or its first part. If the host is to wait for values, it takes the cores one by one.
func (r *runner) run(plan *kind.Plan, s *split, waits, inParts bool) error {
	plan.Reset()
	r.split, r.plan = s, plan
	r.inParts = inParts
	r.skipsLoops, r.isTooLarge = false, false
	r.state = state{core: -1, values: r.values}
	r.resetValues()
	if waits && layout.Size(r.shape) > 1 {
		r.core = 0
	}
	r.bindArguments()
	return r.planPart()
}

// resetValues gives the host's symbols those that they have before any loop.
func (r *runner) resetValues() {
	r.values = append(append(r.values[:0], r.dims...), int64(max(layout.Size(r.shape), 1)))
	for len(r.values) < r.Symbols {
		r.values = append(r.values, 0)
	}
}

// planPart goes on until the call ends, or the rest of it has to wait.
func (r *runner) planPart() error {
	temporaries := r.plan.Temporaries
	r.plan.Reset()
	r.plan.Temporaries, r.plan.Summaries = temporaries, r.summaries
	r.plan.Alignment = 1
	r.ran, r.fixedTemporaries = r.ran[:0], len(temporaries)
	for r.plan.Rest == nil {
		if r.next == len(r.Code) {
			if err := r.storeOutputs(); err != nil || !r.nextCore() {
				return r.unlessTooLarge(err)
			}
			continue
		}
		r.next++
		if err := r.execute(&r.Code[r.next-1]); err != nil {
			return r.unlessTooLarge(err)
		}
	}
	return nil
}

// nextCore reports whether there is one to run by itself, and goes to its start.
func (r *runner) nextCore() bool {
	if r.core < 0 || r.core+1 == layout.Size(r.shape) {
		return false
	}
	r.core, r.next = r.core+1, 0
	r.bindArguments()
	return true
}

func (r *runner) execute(in *raise.Instruction) error {
	switch in.Op {
	case raise.Run:
		return r.runSegment(in.Segment)
	case raise.Jump:
		r.next = in.Target
	case raise.JumpUnless:
		return r.test(in)
	case raise.StartLoop:
		r.values[in.Counter] = 0
	case raise.NextIteration:
		return r.goRound(in)
	}
	return nil
}

// goRound starts a loop's next iteration, in a new part if this one is full.
func (r *runner) goRound(in *raise.Instruction) error {
	if r.skipsLoops {
		return nil
	}
	r.values[in.Counter]++
	after := r.next
	r.next = in.Target
	if len(r.plan.Steps) < maxPartSteps {
		return nil
	}
	if !r.inParts {
		return errNeedsParts
	}
	r.endPart(&kind.Rest{At: in.At}, func(bool) {})
	r.plan.Rest.Skip = func() error {
		r.next, r.skipsLoops = after, true
		return r.planPart()
	}
	return nil
}

func (r *runner) test(in *raise.Instruction) error {
	jumpUnless := func(holds bool) {
		if !holds {
			r.next = in.Target
		}
	}
	if holds, isKnown := r.evaluateTest(in.Test); isKnown {
		jumpUnless(holds)
		return nil
	}
	if in.Test.Segment != nil {
		if err := r.runSegment(in.Test.Segment); err != nil {
			return err
		}
	}
	flag := r.buffers[r.locations[in.Test.Flag].buffer].memory
	r.endPart(&kind.Rest{Waits: true, Flag: flag, At: in.Test.At}, jumpUnless)
	return nil
}

// endPart gives the plan a Rest, which starts by calling resume.
func (r *runner) endPart(rest *kind.Rest, resume func(flag bool)) {
	var start state
	rest.Plan = func(flag bool) error {
		resume(flag)
		start = r.clone()
		return r.planPart()
	}
	rest.Again = func() error {
		r.state = start.clone()
		return r.planPart()
	}
	r.plan.Rest = rest
}

func (r *runner) runSegment(segment *raise.Segment) error {
	for a := range r.locations {
		if !segment.Live[a] {
			r.release(a)
		}
	}
	isLast := !slices.ContainsFunc(segment.Remaining, func(a ir.Affine) bool { return a.Value(r.values) > 0 })
	r.mayWriteOutputs, r.isLastIteration = !r.inParts || r.next == len(r.Code), isLast
	if err := r.runStages(r.Stages[segment]); err != nil {
		return err
	}
	moved := make([]*location, len(segment.Moves))
	for i, move := range segment.Moves {
		moved[i] = r.hold(r.locations[move.Value])
	}
	isKept := func(a *graph.Array) bool {
		return segment.Kept[a] || segment.Region != nil && slices.ContainsFunc(segment.Region.Operands,
			func(o raise.RegionOperand) bool { return o.Out && o.Slot == a })
	}
	for a := range r.locations {
		if !isKept(a) {
			r.release(a)
		}
	}
	for i, move := range segment.Moves {
		r.place(move.Slot, moved[i])
	}
	return nil
}

// storeOutputs copies those that are not in their operands' memory yet.
func (r *runner) storeOutputs() error {
	for arg, output := range r.Outputs {
		if output == nil || r.locations[output].buffer == arg {
			continue
		}
		// A body that swaps two arguments leaves each in the other's memory.
		for _, other := range r.Outputs[arg+1:] {
			if other != nil && r.locations[other].buffer == arg {
				if err := r.moveToScratch(other); err != nil {
					return err
				}
			}
		}
		if err := r.copy(output, r.locations[output], r.argument(arg)); err != nil {
			return err
		}
	}
	return nil
}
