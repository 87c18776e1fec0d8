package ir

import "github.com/gpuelem/gpuelem/dtype"

// CUDA is a body in CUDA C, as a function of one element of each argument.
type CUDA struct {
	Body, Preamble string
	Params         []Param
	Weight         int // a guess at how many operations it has
}

// Param is an argument as a body in CUDA C sees it.
type Param struct {
	Name    string
	DType   dtype.Type
	TypeVar string // the user's name for that type, if any
	Out     bool
}

// Invoke calls the program's CUDA, with a variable of the right type for each Param.
type Invoke struct{ Args []*Var }

func (*Invoke) stmt() {}
