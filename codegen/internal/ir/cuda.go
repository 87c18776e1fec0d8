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

// Keywords are the words of C++ that cannot name a variable.
const Keywords = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t class compl
	const const_cast constexpr continue decltype default delete do double dynamic_cast else enum explicit export extern
	false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq
	private protected public register reinterpret_cast return short signed sizeof static static_assert static_cast struct
	switch template this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile
	wchar_t while xor xor_eq`
