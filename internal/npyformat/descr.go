package npyformat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
)

var kindLetters = map[dtype.Kind]string{
	dtype.Boolean: "b", dtype.Unsigned: "u", dtype.Signed: "i", dtype.Float: "f", dtype.Complex: "c",
}

// foreign names what other descriptions hold, by their first character.
var foreign = map[string]string{
	"[": "structured records", "O": "Python objects", "S": "strings", "U": "strings",
	"M": "dates", "m": "time spans", "V": "raw bytes",
}

// descrOf returns NumPy's description of a little-endian type, such as "<f4".
func descrOf(t dtype.Type) string {
	switch {
	case t == dtype.BFloat16:
		return "<V2"
	case t.Size() == 1:
		return "|" + kindLetters[t.Kind()] + "1"
	default:
		return "<" + kindLetters[t.Kind()] + strconv.Itoa(t.Size())
	}
}

// aliases has NumPy's one-letter codes and other names for each type, as on 64-bit Linux.
var aliases = map[dtype.Type]string{
	dtype.Bool: "? bool_", dtype.Int8: "b byte", dtype.Uint8: "B ubyte", dtype.Int16: "h short", dtype.Uint16: "H ushort",
	dtype.Int32: "i intc", dtype.Uint32: "I uintc",
	dtype.Int64: "l q n p int int_ intp long longlong", dtype.Uint64: "L Q N P uint uintp ulong ulonglong",
	dtype.Float16: "e half", dtype.Float32: "f single", dtype.Float64: "d double float",
	dtype.Complex64: "F csingle", dtype.Complex128: "D cdouble complex",
}

var (
	// A byte order may come on either side of "()", which is the shape of a single number.
	descrParts = regexp.MustCompile(`(?s)^([<>|=]?)(?:\(\)([<>|=]?))?(.*)$`)
	// NumPy reads a size with strtol.
	kindAndSize = regexp.MustCompile(`^(\w) *\+?0*(\d+)$`)
)

// parseDescr reads a type as numpy.dtype does.
func parseDescr(descr string) (t dtype.Type, bigEndian bool, err error) {
	parts := descrParts.FindStringSubmatch(descr)
	order, code := cmp.Or(parts[1], parts[2]), kindAndSize.ReplaceAllString(parts[3], "$1$2")
	mayBeName := order == "" || len(code) == 1
	for _, t := range dtype.All() {
		isName := code == t.String() || slices.Contains(strings.Fields(aliases[t]), code)
		if code == descrOf(t)[1:] || isName && mayBeName {
			return t, order == ">" && t.Size() > 1, nil
		}
	}
	if what, ok := foreign[code[:min(len(code), 1)]]; ok {
		return 0, false, fmt.Errorf("the array holds %s: save a plain array of numbers", what)
	}
	return 0, false, fmt.Errorf("unsupported element type %.30q: convert the array with astype before saving it", descr)
}
