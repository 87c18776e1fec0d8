package npyformat

import (
	"fmt"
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

func parseDescr(descr string) (t dtype.Type, bigEndian bool, err error) {
	code := strings.TrimLeft(descr, "<>|=")
	for _, t := range dtype.All() {
		if descrOf(t)[1:] == code {
			return t, descr[0] == '>', nil
		}
	}
	if what, ok := foreign[code[:min(len(code), 1)]]; ok {
		return 0, false, fmt.Errorf("the array holds %s: save a plain array of numbers", what)
	}
	return 0, false, fmt.Errorf("unsupported element type %.30q: convert the array with astype before saving it", descr)
}
