package codegen_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
)

// FuzzBody holds that any body gives either a source or an error that points into it. A number
// chooses its signature, and another its call.
func FuzzBody(f *testing.F) {
	signatures := []string{
		"", "a, b -> out", "T a, T b -> T q, r", "x[n], k -> y[n], s", "a[m,n], i[3], k -> y[m], z[3,3]", "x[t] -> y[t,2]",
		"a[m,n], b[n,p] -> c[m,p]", "int8 x[n], T k -> T s; float x[n], half k -> s", "x[n], k -> x[n], y[m]",
	}
	for signature, body := range []string{
		"m, e = frexp(a); out = clip(round(z.imag, decimals=e), None, b) + nan_to_num(m, nan=1)**b * 2j",
		"out = uniform(a, index(0)) < 0.5 ? normal(7, b + index(-1)) : 2**63 >> 0x3",
		"q, r = divmod(a, b); for i := 0; i < 3; i++ { if r { continue }; r = a < i < b ? -r**2 : 1e3 }",
		"d = x - x.mean(); s = k ? var(d, ddof=k) + d@d : argmax(x**k); if s > n { d = cumsum(d) }; y = d / len(x)",
		"z = eye(3) * a[i, :k].max(); for j := m - 1; j > 0; j-- { y[j-1] += y[j] * (a[j] @ a.T)[-1] }",
		"s = zeros(2); for i := range t { if x[i] { continue }; s = [s[1], x[i-1]]; y[i] = cumsum(s[::-1]) }",
		"c = a @ b; row = c[0]; row[1:] -= a[..., None].sum(axis=(0, 1), keepdims=true)[0, 0] * arange(1, p)",
		"s = sum(x, where=x > 0, initial=k, dtype=int16) * normal(1, index(0))",
		"x[1:] = x[:-1]; for i := range min(n, m) { y[i] = y[i-1] + x[i//2:i].size; if not k { break } }",
	} {
		for call := range uint64(4) {
			f.Add(body, uint8(signature), call)
		}
	}
	for signature, body := range []string{
		"func f(x, k=2, *, t=None) { if t != None { return x.astype(t) }; return x**k }; out = a ? f(b, t=int8) : f(a)",
		"func f(n) { for i := range n { for { if i > 2 { return i, n }; break } }; return 0, 1 }; out, _ = f(a); return",
		"func f(x, how) { assert how == 'a', \"no\", how; return x.dtype.kind == 'f' ? x : -x }; q, r = f(a, 'a'), b",
		"func f(x, axis) { t = (x, axis); return ptp(t[0], t[1]) }; s = k && f(x, None); y = x; if s { return }; y += 1",
		"func f(p, v) { p[0] += v; return p.shape }; y = 0; rows, columns = f(z, k)",
	} {
		f.Add(body, uint8(signature), uint64(signature))
	}
	for _, e := range goldens() {
		f.Add(e.Body, uint8(0), uint64(1))
	}
	for i, m := range slices.Concat(mistakes, functionMistakes) {
		if len(m[1]) < 200 {
			f.Add(m[1], uint8(strings.Count(m[0], "[")*3), uint64(i))
		}
	}

	f.Fuzz(func(t *testing.T, body string, signature uint8, call uint64) {
		wantSourceOrPlace(t, signatures[int(signature)%len(signatures)], body, call)
	})
}

// FuzzSignature holds likewise for any signature, with a body that assigns its outputs. One that
// parses must mean the same when it is written out again.
func FuzzSignature(f *testing.F) {
	for i, m := range mistakes {
		if 0 < len(m[0]) && len(m[0]) < 200 {
			f.Add(m[0], uint64(i))
		}
	}
	for _, signature := range []string{
		"float32 a, Half b, out", "T a, T b,\r\n U p -> U p, T q # note", "a[m,n], α[n,3], -> int y[m], z[k,k]", "-> out[0]",
		"(n),()->(); int8 x, T k -> T s; float x, half k -> s", "\ufeffx[n], g[n], eps -> y[n], scale",
	} {
		f.Add(signature, uint64(0))
	}

	f.Fuzz(func(t *testing.T, signature string, call uint64) {
		parsed, err := syntax.ParseSignatures(signature)
		if err != nil {
			wantSourceOrPlace(t, signature, "out = 1", call)
			return
		}
		body, outputs := "", parsed[0].Right
		if !parsed[0].Arrow {
			outputs = parsed[0].Left[len(parsed[0].Left)/2:]
		}
		for _, output := range outputs {
			body += output.Name.Text + " = true\n"
		}
		wantSourceOrPlace(t, signature, body, call)

		meaning := func(signature string) [][]codegen.Arg {
			if k, err := codegen.Parse(signature, body); err == nil {
				return k.Signatures()
			}
			return nil
		}
		if diff := cmp.Diff(meaning(signature), meaning(written(parsed))); diff != "" {
			t.Errorf("written as %q (-want +got):\n%s", written(parsed), diff)
		}
	})
}

func written(signatures []syntax.Signature) string {
	var text strings.Builder
	declare := func(decls []syntax.Decl) {
		for _, d := range decls {
			if d.Type != nil {
				text.WriteString(d.Type.Text + " ")
			}
			var dims []string
			for _, dim := range d.Dims {
				dims = append(dims, dim.Text)
			}
			text.WriteString(strings.TrimSuffix(d.Name.Text+"["+strings.Join(dims, ",")+"]", "[]") + ", ")
		}
	}
	for i, s := range signatures {
		text.WriteString(strings.Repeat(";", min(i, 1)))
		if declare(s.Left); s.Arrow {
			text.WriteString("-> ")
			declare(s.Right)
		}
	}
	return text.String()
}

var lineEnd = regexp.MustCompile("\r\n?|\n")

func wantSourceOrPlace(t *testing.T, signature, body string, call uint64) {
	t.Helper()
	fixture.Frugal(t, 512<<20+(len(signature)+len(body))<<16)
	k, err := codegen.Parse(signature, body)
	if err == nil {
		var source string
		if source, err = render(k, rand.New(rand.NewPCG(call, 0))); err == nil && !strings.Contains(source, codegen.Entry) {
			t.Errorf("no kernel in the source:\n%s", source)
		}
	}
	if located, ok := errors.AsType[*codegen.Error](err); ok {
		lines := lineEnd.Split(map[string]string{"body": body, "signature": signature}[located.Part], -1)
		if located.Line < 1 || located.Line > len(lines) || located.Column < 1 || located.Column > utf8.RuneCountInString(lines[located.Line-1])+1 {
			t.Errorf("the error is outside the text: %v", err)
		}
	} else if err != nil && (k == nil || !errors.Is(err, codegen.ErrType) && !errors.Is(err, codegen.ErrArgs)) {
		t.Errorf("the error has no place: %v", err)
	}
	if strings.Contains(fmt.Sprint(err), "%!") && !strings.Contains(signature+body, "%") {
		t.Errorf("the error is badly formatted: %v", err)
	}
}

// render checks, plans and renders a random call.
func render(k *codegen.Kernel, r *rand.Rand) (string, error) {
	choices := []codegen.Operand{weak(dtype.Int64), weak(dtype.Uint64), weak(dtype.Float64), weak(dtype.Complex128)}
	for _, t := range dtype.All() {
		choices = append(choices, array(t))
	}
	sizes := []int{0, 1, 3, 8, 8, 64, 1001}
	kept := []int{sizes[r.IntN(len(sizes))], 1 << r.IntN(12)}
	options := codegen.Options{Generic: r.IntN(4) == 0}
	if r.IntN(4) == 0 {
		options.DType, options.Casting = dtype.Type(r.IntN(len(dtype.All())+1)), dtype.Casting(r.IntN(int(dtype.Unsafe)+1))
		options.Masked = r.IntN(2) == 0 && len(k.Args()) < codegen.MaxArgs
	}
	var operands []codegen.Operand
	for _, arg := range k.Args() {
		o := choices[r.IntN(len(choices))]
		if arg.Type != 0 || !arg.In {
			o = codegen.Operand{DType: arg.Type}
		} else if arg.Out || arg.Dims != nil {
			o.Scalar, o.Weak = false, false
		}
		operands = append(operands, o)
	}
	p, err := k.Check(operands, options.ForCheck(r.IntN(8) == 0))
	if err != nil {
		return "", err
	}

	dims := map[string]int{}
	for i, arg := range k.Args() {
		shape := slices.Clone(kept)
		for _, dim := range arg.Dims {
			if _, isSized := dims[dim]; !isSized {
				if dims[dim], err = strconv.Atoi(dim); err != nil {
					dims[dim] = sizes[r.IntN(len(sizes))]
				}
			}
			shape = append(shape, dims[dim])
		}
		if layout.CheckShape(shape) != nil {
			return p.Source(codegen.Generic{})
		}
		if o := &operands[i]; !o.Scalar {
			o.DType, o.Layout = p.Type(i), []layout.Layout{layout.C(shape), layout.C(shape), layout.F(shape)}[r.IntN(3)]
		}
	}
	if options.Masked {
		operands = append(operands, array(dtype.Bool, kept...))
	}
	call, err := plantest.Of(k, p, options, operands...)
	if err != nil {
		return "", err
	}
	return call.Source()
}
