package operand

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
)

var weakTexts = map[dtype.Type]string{
	dtype.Int64: "1", dtype.Uint64: "9223372036854775808", dtype.Float64: "1.0", dtype.Complex128: "1j",
}

// Text writes an operand of o's type and layout. It gives away no value: an array
// becomes random data, and a scalar a fixed number.
func Text(o codegen.Operand) string {
	switch {
	case o.Weak:
		return weakTexts[o.DType]
	case o.Scalar && o.DType == dtype.Bool:
		return "true"
	case o.Scalar:
		return o.DType.String() + "(1)"
	}
	return arrayText(o.DType, o.Layout)
}

func arrayText(t dtype.Type, l layout.Layout) string {
	switch {
	case layout.Size(l.Shape) == 0, l.Offset == 0 && l.IsC():
		return RandomText(t, l.Shape)
	case l.Offset == 0 && l.IsF():
		reversed := slices.Clone(l.Shape)
		slices.Reverse(reversed)
		return RandomText(t, reversed) + ".T"
	}
	_, high := l.Bounds()
	shape, strides := layout.Format(l.Shape), layout.Format(l.Strides)
	return fmt.Sprintf("%s[%d].as_strided(%s, %s, %d)", t, high+1, shape, strides, l.Offset)
}

// RandomText writes random data of a type and a shape.
func RandomText(t dtype.Type, shape []int) string {
	return t.String() + "[" + strings.Trim(layout.Format(shape), "(,)") + "]"
}

// WithoutFiles returns the texts of some operands, with random data of the same type
// and layout in the place of each file. Relative paths start from dir.
func WithoutFiles(texts map[string]string, dir string) (map[string]string, error) {
	values, err := parseValues(texts, dir)
	if err != nil {
		return nil, err
	}
	texts = maps.Clone(texts)
	for name, v := range values {
		if file, ok := v.source.(File); ok {
			t, dense, err := file.describe()
			if err != nil {
				return nil, err
			}
			texts[name] = arrayText(t, dense) + v.viewText
		}
	}
	return texts, nil
}
