package dtype

import (
	"fmt"
	"strings"
)

// Casting is one of NumPy's rules for which conversions may happen unasked.
type Casting uint8

// The casting rules, from the strictest.
const (
	No       Casting = iota + 1 // only to the same type
	Safe                        // where NumPy holds that no value is lost
	SameKind                    // safe, or within a kind, as from float64 to float32
	Unsafe                      // any conversion
)

var castingNames = [...]string{No: "no", Safe: "safe", SameKind: "same_kind", Unsafe: "unsafe"}

// String returns NumPy's name for the rule.
func (rule Casting) String() string {
	if rule < No || rule > Unsafe {
		return fmt.Sprintf("dtype.Casting(%d)", uint8(rule))
	}
	return castingNames[rule]
}

// ParseCasting returns the rule that has the given name in NumPy, in any letter case.
func ParseCasting(name string) (Casting, error) {
	if strings.EqualFold(name, "equiv") {
		return No, nil // they differ only in byte order
	}
	for rule := No; rule <= Unsafe; rule++ {
		if strings.EqualFold(name, rule.String()) {
			return rule, nil
		}
	}
	return 0, fmt.Errorf("unknown casting rule %q: the rules are %s", name, strings.Join(castingNames[No:], ", "))
}

// CanCast reports whether the rule allows converting from one type to another,
// as numpy.can_cast does.
func CanCast(from, to Type, rule Casting) bool {
	if from.Size() == 0 || to.Size() == 0 {
		return false
	}
	switch rule {
	case No:
		return from == to
	case Safe:
		return isSafe(from, to)
	case SameKind:
		return from.Kind() <= to.Kind()
	default:
		return rule == Unsafe
	}
}

func isSafe(from, to Type) bool {
	switch {
	case from == to || from == Bool:
		return true
	case from.Kind() > to.Kind():
		return false
	case from.Kind() >= Float:
		// float16 and bfloat16 have one size, and neither holds the other.
		return to.Real().Size() > from.Real().Size() || to.Real().Size() == from.Real().Size() && to.Kind() > from.Kind()
	case to.Kind() >= Float:
		// NumPy calls int64 to float64 safe, though it rounds.
		return to.Real().Size() > from.Size() || to.Real().Size() == 8
	default:
		return to.Size() > from.Size()
	}
}
