package dtype

import "slices"

// Promote returns the first type that all the given types cast to safely, as
// numpy.result_type does. With no types it returns the zero Type.
//
// Promotion is not associative, so pass all the types at once: int8, uint8 and
// float16 give float16, though the first two alone give int16.
func Promote(types ...Type) Type {
	if len(types) == 0 {
		return 0
	}
	if first := types[0]; first.Size() > 0 && !slices.ContainsFunc(types, func(t Type) bool { return t != first }) {
		return first
	}
	for to := Bool; to <= Complex128; to++ {
		if !slices.ContainsFunc(types, func(from Type) bool { return !CanCast(from, to, Safe) }) {
			return to
		}
	}
	return 0
}

// PromoteWeak returns the type of an operation between a value of type t and a
// weak scalar of the given kind. A weak scalar, like Python's 2 or 2.5, has a
// kind but no size, so it changes t only if t cannot hold numbers of its kind.
func PromoteWeak(t Type, weak Kind) Type {
	switch {
	case weak == Complex && t.Kind() == Float:
		return Promote(t, Complex64)
	case weak == Complex && t.Kind() < Float:
		return Complex128
	case weak == Float && t.Kind() < Float:
		return Float64
	case (weak == Signed || weak == Unsigned) && t == Bool:
		return Int64
	default:
		return t
	}
}
