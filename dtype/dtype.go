// Package dtype names the element types of arrays, and holds NumPy 2's rules
// for promoting and casting between them.
package dtype

import (
	"fmt"
	"reflect"
	"strings"
)

// Type is the type of an array's elements. The zero Type is no type.
type Type uint8

// The element types, in the order that promotion tries them. A new type would change their
// numbers, so store a type by its name.
const (
	Bool Type = iota + 1
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	Complex64
	Complex128
)

// Kind is a family of types. A same-kind cast never goes to an earlier Kind.
type Kind uint8

// The kinds of type.
const (
	Boolean Kind = iota + 1
	Unsigned
	Signed
	Float
	Complex
)

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if k < Boolean || k > Complex {
		return fmt.Sprintf("dtype.Kind(%d)", uint8(k))
	}
	return [...]string{"boolean", "unsigned", "signed", "float", "complex"}[k-Boolean]
}

type traits struct {
	name string
	kind Kind
	size int
}

var table = [...]traits{
	Bool:       {"bool", Boolean, 1},
	Int8:       {"int8", Signed, 1},
	Uint8:      {"uint8", Unsigned, 1},
	Int16:      {"int16", Signed, 2},
	Uint16:     {"uint16", Unsigned, 2},
	Int32:      {"int32", Signed, 4},
	Uint32:     {"uint32", Unsigned, 4},
	Int64:      {"int64", Signed, 8},
	Uint64:     {"uint64", Unsigned, 8},
	Float16:    {"float16", Float, 2},
	BFloat16:   {"bfloat16", Float, 2},
	Float32:    {"float32", Float, 4},
	Float64:    {"float64", Float, 8},
	Complex64:  {"complex64", Complex, 8},
	Complex128: {"complex128", Complex, 16},
}

// All returns every type, in the order of their constants.
func All() []Type {
	all := make([]Type, 0, Complex128)
	for t := Bool; t <= Complex128; t++ {
		all = append(all, t)
	}
	return all
}

func (t Type) traits() *traits {
	if t > Complex128 {
		return &table[0]
	}
	return &table[t]
}

// Size returns the bytes in one element, or 0 if t is not a type.
func (t Type) Size() int { return t.traits().size }

// Kind returns the family of t, or 0 if t is not a type.
func (t Type) Kind() Kind { return t.traits().kind }

// Real returns the type of each part of a complex type, and any other type as it is.
func (t Type) Real() Type {
	switch t {
	case Complex64:
		return Float32
	case Complex128:
		return Float64
	}
	return t
}

// String returns NumPy's name for t.
func (t Type) String() string {
	if name := t.traits().name; name != "" {
		return name
	}
	return fmt.Sprintf("dtype.Type(%d)", uint8(t))
}

// Parse returns the type with the given full name, in any letter case.
func Parse(name string) (Type, error) {
	lower := strings.ToLower(name)
	var names []string
	for _, t := range All() {
		if t.String() == lower {
			return t, nil
		}
		names = append(names, t.String())
	}
	if full, ok := shortNames[lower]; ok {
		return 0, fmt.Errorf("unknown type %q: write %s", name, full)
	}
	return 0, fmt.Errorf("unknown type %q: the types are %s", name, strings.Join(names, ", "))
}

// shortNames are refused, because other libraries disagree on what they mean.
var shortNames = map[string]string{
	"i1": "int8", "i2": "int16", "i4": "int32", "i16": "int16", "i32": "int32", "i64": "int64",
	"u1": "uint8", "u2": "uint16", "u4": "uint32", "u16": "uint16", "u32": "uint32", "u64": "uint64",
	"f2": "float16", "f4": "float32", "f8": "float64", "f16": "float16", "f32": "float32", "f64": "float64",
	"fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16",
	"c8": "complex64", "c16": "complex128", "c64": "complex64", "c128": "complex128",
	"i8":   "int8 for 8 bits, or int64 for 8 bytes",
	"u8":   "uint8 for 8 bits, or uint64 for 8 bytes",
	"half": "float16", "single": "float32", "double": "float64", "short": "int16", "long": "int64",
	"float": "float32 or float64", "int": "int32 or int64", "uint": "uint32 or uint64",
	"byte": "int8 or uint8", "char": "int8 or uint8", "complex": "complex64 or complex128",
}

// Element is the set of Go types that an array's elements can have on the host.
// Go's int and uint stand for the types of their size.
type Element interface {
	bool | int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 |
		F16 | BF16 | float32 | float64 | complex64 | complex128
}

// Of returns the type that holds values of the Go type T.
func Of[T Element]() Type {
	var zero T
	switch any(zero).(type) {
	case F16:
		return Float16
	case BF16:
		return BFloat16
	}
	return byGoKind[reflect.TypeFor[T]().Kind()]
}

var byGoKind = [...]Type{
	reflect.Bool: Bool,
	reflect.Int:  Int64, reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
	reflect.Uint: Uint64, reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
	reflect.Float32: Float32, reflect.Float64: Float64, reflect.Complex64: Complex64, reflect.Complex128: Complex128,
}

// The table above takes int to be 64 bits, as CUDA does of pointers.
const _ uint = 1 << 63
