package kind

import (
	"fmt"
	"math/bits"
	"strings"
)

// Params lists the parameters of a __global__ function. Each has its declaration in C, and a function
// that reads its value from the planner. So the source and the launch cannot disagree.
// None is larger than 8 bytes, since a launch takes a list of words on every device.
type Params struct {
	list    []param
	newLine bool
}

type param struct {
	declaration string
	startsLine  bool
	value       func() uint64

	isPointer bool
	into      Memory
}

func (ps *Params) add(p param) {
	p.startsLine = ps.newLine
	ps.newLine = false
	ps.list = append(ps.list, p)
}

// NewLine has the next parameter start a line of the source.
func (ps *Params) NewLine() { ps.newLine = true }

// Word adds a parameter that is the low bytes of a word.
func (ps *Params) Word(declaration string, value func() uint64) {
	ps.add(param{declaration: declaration, value: value})
}

// Int adds an integer.
func (ps *Params) Int(declaration string, value func() int) {
	ps.Word(declaration, func() uint64 { return uint64(value()) })
}

// Pointer adds the address of the table, the scratch memory or the status.
func (ps *Params) Pointer(declaration string, into Memory) {
	ps.PointerAt(declaration, into, func() int { return 0 })
}

// PointerAt is [Params.Pointer] with an offset in bytes.
func (ps *Params) PointerAt(declaration string, into Memory, offset func() int) {
	ps.add(param{declaration: declaration, value: func() uint64 { return uint64(offset()) }, isPointer: true, into: into})
}

// Divisor adds the three fields of the device's FastDivmod, with the axis's number after their names.
func (ps *Params) Divisor(axis int, wide bool, size func() int) {
	ps.Int(fmt.Sprint("index_t size", axis), size)
	ps.Word(fmt.Sprint("index_t magic", axis), func() uint64 { return magic(size(), wide) })
	ps.Word(fmt.Sprint("u32 shift", axis), func() uint64 { return shift(size()) })
}

// String returns what goes between the function's parentheses.
func (ps *Params) String() string {
	var text strings.Builder
	for i, p := range ps.list {
		if i > 0 {
			text.WriteString(",")
		}
		if p.startsLine {
			text.WriteString("\n    ")
		} else if i > 0 {
			text.WriteString(" ")
		}
		text.WriteString(p.declaration)
	}
	return text.String()
}

// With these, i / size is (mulhi(i, magic) + i) >> shift, for any i whose top bit
// is clear (Granlund and Montgomery, 1994).
func shift(size int) uint64 { return uint64(bits.Len(uint(size - 1))) }

func magic(size int, wide bool) uint64 {
	excess := 1<<shift(size) - uint64(size)
	if !wide {
		return excess<<32/uint64(size) + 1
	}
	quotient, _ := bits.Div64(excess, 0, uint64(size))
	return quotient + 1
}
