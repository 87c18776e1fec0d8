package ir

import "github.com/gpuelem/gpuelem/dtype"

// CUDA is a body in CUDA C, as a function of one element of each argument.
type CUDA struct {
	Body, Preamble string
	Code           string // both of those, without their comments and quotations
	Params         []Param
}

// Param is an argument as a body in CUDA C sees it.
type Param struct {
	Name    string
	DType   dtype.Type
	TypeVar string // the user's name for that type, if any
	Out     bool
}

// Invoke calls the program's CUDA, with a variable of the right type for each Param.
type Invoke struct {
	CUDA *CUDA
	Args []*Var
}

func (*Invoke) stmt() {}
