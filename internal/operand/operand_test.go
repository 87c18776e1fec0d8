package operand

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

type texts = map[string]string

// describeA gives the operand of a kernel whose only input is a.
func describeA(declared dtype.Type, operands texts) (Operand, error) {
	list, err := Parse([]codegen.Arg{{Name: "a", Type: declared, In: true}}, operands, "")
	if err != nil {
		return Operand{}, err
	}
	described, err := list.Describe()
	return described["a"], err
}

func TestTextKeepsTypesAndLayouts(t *testing.T) {
	for text, want := range (texts{
		"7": "1", "-2.5": "1.0", "3+1j": "1j", "18446744073709551615": "9223372036854775808", "false": "true",
		"bfloat16(3)": "bfloat16(1)", "int8[]": "int8[]", "[1,2]": "int64[2]", "int8[2,0][::-1]": "int8[2,0]",
		"int8[2,3].T": "int8[2,3].T", "int8[5][3]": "int8[4].as_strided((), (), 3)",
		"int8[4,6][::-1, 1:4:2]": "int8[22].as_strided((4,2), (-6,2), 19)",
	}) {
		for _, text := range []string{text, want} {
			o, err := describeA(0, texts{"a": text})
			got := Text(codegen.Operand{DType: o.DType, Layout: o.Layout, Scalar: o.IsScalar(), Weak: o.Scalar.Weak})
			if err != nil || got != want {
				t.Errorf("%s is written as %s (error %v), want %s", text, got, err, want)
			}
		}
	}
}

func TestWithoutFiles(t *testing.T) {
	got, err := WithoutFiles(texts{"a": "fortran.npy[1:]", "b": "a.T"}, "../../elemwise/npy/testdata")
	if diff := cmp.Diff(texts{"a": "int32[3,2].T[1:]", "b": "a.T"}, got); err != nil || diff != "" {
		t.Errorf("error %v, operands (-want +got):\n%s", err, diff)
	}
}

func TestScalars(t *testing.T) {
	for text, want := range map[string]any{
		"010": big.NewInt(10), "-0x10": big.NewInt(-16), "1_000": big.NewInt(1000),
		"18446744073709551615": new(big.Int).SetUint64(math.MaxUint64),
		" 2. ":                 2.0, "1e3": 1000.0, "-inf": math.Inf(-1), "-NaN": math.NaN(),
		"2j": 2i, "(1-2.5j)": 1 - 2.5i, "1 + 2i": 1 + 2i,
		"true": true, "False": false,
		"float32( 2.5 )": float32(2.5), "int8(-3)": int8(-3), "Float16(1)": dtype.NewF16(1), "complex64(2j)": complex64(2i),
	} {
		got, err := describeA(0, texts{"a": text})
		if v, _ := scalar.From(want); err != nil || got.Scalar != v {
			t.Errorf("%q gives %v, %v; want %v", text, got.Scalar, err, v)
		}
	}
}

func TestViews(t *testing.T) {
	const fortran = "../../elemwise/npy/testdata/fortran.npy"
	for _, c := range []struct {
		operands texts
		declared dtype.Type
		want     string // type, shape and strides
	}{
		{texts{"a": "Float16[]"}, 0, "float16 [] []"},
		{texts{"a": "float32[4, 6][::-1, ::2].T"}, 0, "float32 [3 4] [2 -6]"},
		{texts{"a": "int8[4, 6].below(128).descending(-2).T"}, 0, "int8 [6 4] [1 6]"},
		{texts{"a": "uint8[2,3,4].transpose(0,2,1)"}, 0, "uint8 [2 4 3] [12 1 4]"},
		{texts{"a": "[1,2,3,4].reshape((-1, 2))[1]"}, 0, "int64 [2] [1]"},
		{texts{"a": "int8[9].as_strided((2, 3), (-1, 2), 4).T"}, 0, "int8 [3 2] [2 -1]"},
		{texts{"a": fortran}, 0, "int32 [2 3] [1 2]"},
		{texts{"a": fortran + ".T[1:, ...]"}, 0, "int32 [2 2] [2 1]"},
		{texts{"a": "b[1:]", "b": "c", "c": "[1,2,3]"}, dtype.Float32, "float32 [2] [1]"},
	} {
		o, err := describeA(c.declared, c.operands)
		if got := fmt.Sprint(o.DType, o.Layout.Shape, o.Layout.Strides); err != nil || got != c.want {
			t.Errorf("%v gives %s, %v; want %s", c.operands, got, err, c.want)
		}
	}
}

func TestPaths(t *testing.T) {
	for _, path := range []string{"[1].npy", "float32[3].npy", "runs.npy/a.NPY", "a.npy.Tail.npy", "my data=1.npy"} {
		v, err := parseValue(path+"[0].T", nil)
		if err != nil || v.source != File(path) || len(v.views) != 2 {
			t.Errorf("%s gives %v and %d views, %v", path, v.source, len(v.views), err)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		operands texts
		declared dtype.Type
		want     string
	}{
		{texts{}, 0, "input a has no operand: give one such as a=2.5, a=FILE.npy or a=\"float32[1024]\""},
		{texts{"a": "1", "b": "c", "c": "2"}, 0, "nothing uses operand b, c (the arguments are a)"},
		{texts{"a": "b", "b": "c[1:]", "c": "b.T"}, 0, "operand b is a view of itself: a -> b -> c -> b"},
		{texts{"a": "b.T", "b": "2"}, 0, "operand a: a scalar has no views"},
		{texts{"a": "1,5"}, 0, `operand a: "1,5" is not a .npy file, a number, a [list], a TYPE[shape] or another operand`},
		{texts{"a": "1e999"}, 0, "operand a: 1e999 is too large for float64"},
		{texts{"a": "18446744073709551616"}, 0, "operand a: 18446744073709551616 does not fit in 64 bits: add .0 to make it a float"},
		{texts{"a": "f32[3]"}, 0, `operand a: f32 is neither an operand nor a type: unknown type "f32": write float32`},
		{texts{"a": "float32"}, 0, "operand a: random data needs a shape in brackets, as in float32[8,512]"},
		{texts{"a": "float32[3x4]"}, 0, `operand a: "3x4" is not a list of sizes or axes: invalid syntax`},
		{texts{"a": "int8[3].below(0)"}, 0, "operand a: .below(0): the limit must be a whole number from 1 to 2^63-1"},
		{texts{"a": "int8[3].below(129)"}, 0, "operand a: .below(129): 128 does not fit in int8"},
		{texts{"a": "int8[3].below(2).below(3)"}, 0, "operand a: .below(3): the data already has a limit"},
		{texts{"a": "int8[3].ascending(1)"}, 0, "operand a: .ascending(1): it takes an axis of the shape (3,)"},
		{texts{"a": "int8[3].ascending(0).descending(0)"}, 0, "operand a: .descending(0): the data already has an order"},
		{texts{"a": "complex64[3].ascending(0)"}, 0, "operand a: .ascending(0): complex numbers have no order"},
		{texts{"a": "[1].sum()"}, 0, `operand a: ".sum()" is not a view: those are [...], .T, .transpose(...), .reshape(...) and .as_strided(...)`},
		{texts{"a": "[[1,2],[3]]"}, 0, "operand a: the lists are ragged: item 1 of one is a list of shape [1], but item 0 is a list of shape [2]"},
		{texts{"a": "[1,[]]"}, 0, "operand a: the lists are ragged: item 1 of one is a list of shape [0], but item 0 is a number"},
		{texts{"a": "[1 2]"}, 0, `operand a: "1 2" is not a number: a list holds numbers or lists, with commas between`},
		{texts{"a": "[[1] [2]]"}, 0, `operand a: a comma is missing before "[2]]"`},
		{texts{"a": "[[1],[2]"}, 0, "operand a: a list has no closing ]"},
		{texts{"a": strings.Repeat("[", 65)}, 0, "operand a: the lists nest deeper than the limit of 64 axes"},
		{texts{"a": "int8(128)"}, 0, "operand a: 128 does not fit in int8"},
		{texts{"a": "int8[4].as_strided((3,), (2,))"}, 0, "operand a: shape (3,) with strides (2,) and offset 0 reaches outside an array of shape (4,)"},
		{texts{"a": "[128]"}, dtype.Int8, "operand a: 128 does not fit in int8"},
		{texts{"a": "[-1]"}, dtype.Uint64, "operand a: -1 does not fit in uint64"},
		{texts{"a": "[1.5]"}, dtype.Int32, "operand a: 1.5 does not fit in int32"},
		{texts{"a": "[nan]"}, dtype.Int32, "operand a: nan does not fit in int32"},
		{texts{"a": "[2]"}, dtype.Bool, "operand a: 2 does not fit in bool"},
		{texts{"a": "[70000]"}, dtype.Float16, "operand a: 70000 does not fit in float16"},
		{texts{"a": "[1j]"}, dtype.Float64, "operand a: 1j does not fit in float64"},
	} {
		if _, err := describeA(c.declared, c.operands); err == nil || err.Error() != c.want {
			t.Errorf("%v:\n got %v\nwant %s", c.operands, err, c.want)
		}
	}
}
