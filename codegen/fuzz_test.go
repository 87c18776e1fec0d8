package codegen_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
)

// FuzzParse holds that any text gives either source or an error that points into it.
func FuzzParse(f *testing.F) {
	for i, m := range mistakes {
		if len(m[0])+len(m[1]) < 200 {
			f.Add(m[0], m[1], uint64(i))
		}
	}
	f.Add("re, im, limit -> steps, inside", statements, uint64(0x20b0b))
	f.Add("T a, T b -> T q, r", "q, r = divmod(a, b); for i := 0; i < 3; i++ { if r { continue }; r = a < i < b ? -r**2 : 1e3 }", uint64(0x302))
	f.Add("", "m, e = frexp(a); out = clip(round(z.imag, decimals=e), None, b) + nan_to_num(m, nan=1)**b * 2j", uint64(0xe9000000_01120f))
	f.Add("x[n], k -> y[n], s", "d = x - x.mean(); s = k ? var(d, ddof=k) + d@d : argmax(x**k); if s > n { d = cumsum(d) }; y = d / len(x)", uint64(0x0107))
	f.Add("(n),()->(); int8 x, T k -> T s; float x, half k -> s", "s = sum(x) * k", uint64(0x0207))
	f.Add("a[m,n], i[3], k -> y[m], z[3,3]", "z = eye(3) * a[i, :k].max(); for j := m - 1; j > 0; j-- { y[j-1] += y[j] * (a[j] @ a.T)[-1] }", uint64(0x02060c))
	f.Add("x[t] -> y[t,2]", "s = zeros(2); for i := range t { if x[i] { continue }; s = [s[1], x[i-1]]; y[i] = cumsum(s[::-1]) }", uint64(0x0a))

	f.Fuzz(func(t *testing.T, signature, body string, types uint64) {
		source, err := render(signature, body, types)
		located, ok := errors.AsType[*codegen.Error](err)
		switch {
		case err == nil && !strings.Contains(source, codegen.Entry):
			t.Errorf("no kernel in the source:\n%s", source)
		case ok:
			text := map[string]string{"body": body, "signature": signature}[located.Part]
			if lines := regexp.MustCompile("\r\n?|\n").Split(text, -1); located.Line > len(lines) || located.Column > len(lines[located.Line-1])+1 {
				t.Errorf("the error is outside the text: %v", err)
			}
		case err != nil && !errors.Is(err, codegen.ErrType) && !errors.Is(err, codegen.ErrArgs):
			t.Errorf("the error has no place: %v", err)
		}
	})
}

// render takes each input's type from a byte of types.
func render(signature, body string, types uint64) (string, error) {
	k, err := codegen.Parse(signature, body)
	if err != nil {
		return "", err
	}
	choices := []codegen.Operand{weak(dtype.Bool), weak(dtype.Int64), weak(dtype.Uint64), weak(dtype.Float64), weak(dtype.Complex128)}
	for _, t := range dtype.All() {
		choices = append(choices, array(t))
	}
	operands := make([]codegen.Operand, len(k.Args()))
	for i, arg := range k.Args() {
		if arg.In {
			operands[i] = choices[int(uint8(types>>(i%8*8)))%len(choices)]
			operands[i].Weak = operands[i].Weak && !arg.Out && arg.Dims == nil
		}
	}
	options := codegen.Options{DType: dtype.Type(types >> 60), Casting: dtype.Casting(types>>57&7) % 5, Masked: types>>56&1 == 1 && len(operands) < codegen.MaxArgs}
	p, err := k.Check(operands, options)
	if err != nil {
		return "", err
	}
	return p.Source(codegen.Variant{})
}
