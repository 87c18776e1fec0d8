package elemwise

import (
	"fmt"
	"strings"
	"sync"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// Kernel is a body and its arguments. It is immutable, needs no device until it
// is called, and works on any device from any goroutine. Its code is unloaded once
// it has been collected.
//
// An operand is an [*Array], a Go slice, which is uploaded for the call, or a Go
// scalar. An int, *big.Int, float64 or complex128 is weak, as Python's scalars
// are: it takes the type of what it meets. Operands may be [Named], and mixed with
// values of [Option]. The arrays give the device.
//
// A call also takes all that another returns, as in sum.Call(multiply.Call(x, w)), and passes
// on its error. The inner result is closed with its [Scope], or else by Go's collector.
type Kernel struct {
	name string // from a kernel file; may be empty
	text
	arguments
	onlyCopies bool
	traits

	ufunc string // the function that it applies, whose text is parsed on first use
	parse sync.Once
	err   error

	derived  table[traits, *Kernel]
	programs table[programKey, *program]
	calls    sync.Pool
}

// text is what a kernel was made from.
type text struct {
	signature, body string
	cuda            bool // the body is CUDA C
	preamble        string
}

// arguments is what parsing a kernel's text gave. It is zero if that failed.
type arguments struct {
	parsed   *codegen.Kernel
	args     []Arg
	outputs  []int
	initials []int // the arguments that Initial gives
}

// traits tell apart the kernels that have one text.
type traits struct {
	fastMath, associative bool
	method                Method // if it folds with the kernel that the text makes
}

// NewKernel parses and checks a kernel, such as "T a, T x, T y -> T out" with
// "out = a*x + y". With an empty signature, the arguments are found from the body.
// Of several signatures between semicolons, a call takes the first that its operands cast to safely.
// A mistake in either text is a [*KernelError].
func NewKernel(signature, body string) (*Kernel, error) {
	return NewKernelWithPreamble(signature, body, "")
}

// NewKernelWithPreamble is [NewKernel] for a body that may call the functions of a preamble, such as
// "func twice(x) { return 2*x }". Many kernels can share one. A body's own function hides one of the same name.
func NewKernelWithPreamble(signature, body, preamble string) (*Kernel, error) {
	parsed, err := codegen.ParseWithPreamble(signature, body, preamble)
	if err != nil {
		return nil, err
	}
	return newKernel(text{signature: signature, body: body, preamble: preamble}, parsed), nil
}

func newKernel(from text, parsed *codegen.Kernel) *Kernel {
	k := &Kernel{text: from}
	k.setParsed(parsed, nil)
	return k
}

// setParsed gives k its arguments, or else the error that its calls will return.
func (k *Kernel) setParsed(parsed *codegen.Kernel, err error) {
	if err != nil {
		k.arguments, k.err = arguments{}, errs.Mark(err, ErrArgs)
		return
	}
	k.arguments = arguments{parsed, parsed.Args(), parsed.Outputs(), parsed.Initials()}
}

// MustKernel is [NewKernel] for a text that is known to be right. It panics if not.
func MustKernel(signature, body string) *Kernel { return must(NewKernel(signature, body)) }

// MustKernelWithPreamble is [NewKernelWithPreamble] for texts that are known to be right. It panics if not.
func MustKernelWithPreamble(signature, body, preamble string) *Kernel {
	return must(NewKernelWithPreamble(signature, body, preamble))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("elemwise: " + err.Error())
	}
	return value
}

// libraryKernel makes one of this package's own kernels.
func libraryKernel(name, signature, body string) *Kernel {
	k := MustKernel(signature, body)
	k.name = name
	return k
}

// label is what logs and listings call the kernel: its name, or the start of its body.
func (k *Kernel) label() string {
	if k.name != "" {
		return k.name
	}
	return fmt.Sprintf("%.60s", strings.Join(strings.Fields(k.body), " "))
}

// self lets every method work on a nil Kernel, as on a zero one, which calls refuse.
// It also finishes making one from Ufunc.
func (k *Kernel) self() *Kernel {
	if k == nil {
		return new(Kernel)
	}
	if k.ufunc != "" {
		k.parse.Do(k.parseUfunc)
	}
	return k
}

// Err returns why the kernel cannot be called, whatever its operands.
func (k *Kernel) Err() error {
	k = k.self()
	if k.parsed == nil && k.err == nil {
		return errs.Newf(ErrArgs, "the kernel is not one that NewKernel returned")
	}
	return k.err
}

// FastMath returns the same kernel, compiled with CUDA's fast math. That fuses products into
// sums, flushes float32 subnormals to zero, and approximates float32 division, roots and the
// commonest functions, so the results are no longer NumPy's. It pays only in a kernel that
// is bound by arithmetic.
func (k *Kernel) FastMath() *Kernel {
	return k.derive(func(t traits) traits { return traits{true, t.associative, t.method} }, nil)
}

// derive returns the kernel that has k's text and other traits. The first time, it shows that
// one to finish, unless that is nil.
func (k *Kernel) derive(change func(traits) traits, finish func(*Kernel)) *Kernel {
	if k.Err() != nil {
		return k.self()
	}
	t := change(k.traits)
	if t == k.traits && finish == nil {
		return k
	}
	derived, ok := k.derived.get(t)
	if !ok {
		derived = &Kernel{name: k.name, text: k.text, ufunc: k.ufunc, traits: t, arguments: k.arguments}
		if finish != nil {
			finish(derived)
		}
		k.derived.put(t, derived)
	}
	return derived
}

// Arg describes an argument of a kernel: its Name, any fixed Type, its core Dims, and whether
// it is In, Out or both, or Optional. Indices marks those of [Kernel.ReduceAt].
type Arg = codegen.Arg

// Args returns the arguments, in the order that [Kernel.Run] takes them. One has a type only
// if all the kernel's signatures give it the same.
func (k *Kernel) Args() []Arg {
	if k.Err() != nil {
		return nil
	}
	return k.parsed.Args()
}

// Signatures returns [Kernel.Args] with the types of each signature, in the order that a call tries them.
func (k *Kernel) Signatures() [][]Arg {
	if k.Err() != nil {
		return nil
	}
	return k.parsed.Signatures()
}

// Outputs returns the names of the outputs, in the order that [Kernel.CallAll] returns them.
func (k *Kernel) Outputs() []string {
	names := make([]string, len(k.self().outputs))
	for i, arg := range k.self().outputs {
		names[i] = k.args[arg].Name
	}
	return names
}
