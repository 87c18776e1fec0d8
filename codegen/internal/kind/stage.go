package kind

// StageProgram is one stage of a body that has several. Its shapes come from the body, and not from a call.
type StageProgram interface {
	NewStagePlanner() StagePlanner
	Source(v Variant) (string, error)
	GenericVariants() []Variant
}

// StagePlanner plans the launches of one [StageProgram].
type StagePlanner interface {
	// PlanStage resets a plan and adds the stage's steps.
	PlanStage(plan *Plan, s *Stage) error
}

// Stage is one use of a [StageProgram]: a call whose shapes have been found.
type Stage struct {
	Shape     []int   // of the loop over elements, or over cores
	Core      []int   // the axes of a row
	Dims      []int64 // the value of each of a gufunc's dimensions
	FirstRank int     // of those that a sort gives, which may be only some
	// Operands has one for each argument, with its core axes in Along. That of a coordinate is
	// a scalar with a layout, whose offsets are its values. That of a pointer is a scalar address.
	Operands []Operand
	// Memories, unless it is nil, says where each operand lies. Views of one array can then share loads and stores.
	Memories []Memory
	// Guide, if it has a DType, is roughly how the body's fetches walk the largest array that they read.
	Guide   Operand
	Generic bool
	// Divisible says that its passes could be separate stages. A planner then returns
	// [ErrNoStrategy] where that would be quicker.
	Divisible bool
}
