package operand

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

type texts = map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *elemwise.Device {
	t.Helper()
	dev, err := elemwise.Open("auto")
	check(t, err)
	t.Cleanup(func() { check(t, dev.Close()) })
	return dev
}

// load makes the operands of a kernel whose only input is a.
func load(t *testing.T, dev *elemwise.Device, declared dtype.Type, operands texts) (any, error) {
	t.Helper()
	list, err := Parse([]codegen.Arg{{Name: "a", Type: declared, In: true}}, operands, "")
	if err != nil {
		return nil, err
	}
	set, err := list.Load(dev)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { check(t, set.Close()) })
	return set.built["a"], nil
}

func TestScalars(t *testing.T) {
	for text, want := range map[string]any{
		"010": big.NewInt(10), "-0x10": big.NewInt(-16), "1_000": big.NewInt(1000),
		"18446744073709551615": new(big.Int).SetUint64(math.MaxUint64),
		" 2. ":                 2.0, "1e3": 1000.0, "-inf": math.Inf(-1), "-NaN": math.NaN(),
		"2j": 2i, "(1-2.5j)": 1 - 2.5i, "1 + 2i": 1 + 2i,
		"true": true, "False": false,
	} {
		got, err := load(t, nil, 0, texts{"a": text})
		if err != nil || fmt.Sprintf("%T %[1]v", got) != fmt.Sprintf("%T %[1]v", want) {
			t.Errorf("%q gives %T %[2]v, %v; want %T %[4]v", text, got, err, want)
		}
	}
}

// The types and texts are those of numpy.array(list, declared).
func TestLists(t *testing.T) {
	dev := open(t)
	for _, c := range []struct {
		text     string
		declared dtype.Type
		want     string
	}{
		{"[[1], [-2], ]", 0, "int64 [2 1] [[ 1]\n [-2]]"},
		{"[true, false]", 0, "bool [2] [ True False]"},
		{"[true, 2]", 0, "int64 [2] [1 2]"},
		{"[1, 2.5, nan]", 0, "float64 [3] [1.  2.5 nan]"},
		{"[1, 2j]", 0, "complex128 [2] [1.+0.j 0.+2.j]"},
		{"[9223372036854775808]", 0, "uint64 [1] [9223372036854775808]"},
		{"[1, 9223372036854775808]", 0, "float64 [2] [1.00000000e+00 9.22337204e+18]"},
		{"[[], []]", 0, "float64 [2 0] []"},
		{"[-128, 127, 1e2]", dtype.Int8, "int8 [3] [-128  127  100]"},
		{"[1, 18446744073709551615]", dtype.Uint64, "uint64 [2] [                   1 18446744073709551615]"},
		{"[0, 1]", dtype.Bool, "bool [2] [False  True]"},
		{"[0.1, -inf]", dtype.Float16, "float16 [2] [ 0.1 -inf]"},
		{"[1.5-2j]", dtype.Complex64, "complex64 [1] [1.5-2.j]"},
	} {
		v, err := load(t, dev, c.declared, texts{"a": c.text})
		check(t, err)
		a := v.(*elemwise.Array)
		if diff := cmp.Diff(c.want, fmt.Sprint(a.DType(), a.Shape(), a)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.text, diff)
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
		{texts{"a": "uint8[2,3,4].transpose(0,2,1)"}, 0, "uint8 [2 4 3] [12 1 4]"},
		{texts{"a": "[1,2,3,4].reshape((-1, 2))[1]"}, 0, "int64 [2] [1]"},
		{texts{"a": fortran}, 0, "int32 [2 3] [1 2]"},
		{texts{"a": fortran + ".T[1:, ...]"}, 0, "int32 [2 2] [2 1]"},
		{texts{"a": "b[1:]", "b": "c", "c": "[1,2,3]"}, dtype.Float32, "float32 [2] [1]"},
	} {
		v, err := load(t, nil, c.declared, c.operands)
		check(t, err)
		a := v.(*elemwise.Array)
		if got := fmt.Sprint(a.DType(), a.Shape(), a.Strides()); got != c.want {
			t.Errorf("%v gives %s, want %s", c.operands, got, c.want)
		}
	}
}

func TestPaths(t *testing.T) {
	for _, path := range []string{"[1].npy", "float32[3].npy", "runs.npy/a.NPY", "a.npy.Tail.npy", "my data=1.npy"} {
		v, err := parseValue(path+"[0].T", nil)
		if err != nil || v.source != file(path) || len(v.views) != 2 {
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
		{texts{}, 0, "input a has no operand: give one such as a=2.5 or a=FILE.npy"},
		{texts{"a": "1", "b": "c", "c": "2"}, 0, "nothing uses operand b, c (the arguments are a)"},
		{texts{"a": "b", "b": "c[1:]", "c": "b.T"}, 0, "operand b is a view of itself: a -> b -> c -> b"},
		{texts{"a": "b.T", "b": "2"}, 0, "operand a: a scalar has no views"},
		{texts{"a": "1,5"}, 0, `operand a: "1,5" is not a .npy file, a number, a [list], a TYPE[shape] or another operand`},
		{texts{"a": "1e999"}, 0, "operand a: 1e999 is too large for float64"},
		{texts{"a": "18446744073709551616"}, 0, "operand a: 18446744073709551616 does not fit in 64 bits: add .0 to make it a float"},
		{texts{"a": "f32[3]"}, 0, `operand a: f32 is neither an operand nor a type: unknown type "f32": write float32`},
		{texts{"a": "float32"}, 0, "operand a: random data needs a shape in brackets, as in float32[8,512]"},
		{texts{"a": "float32[3x4]"}, 0, `operand a: "3x4" is not a list of sizes or axes: invalid syntax`},
		{texts{"a": "[1].sum()"}, 0, `operand a: ".sum()" is not a view: those are [...], .T, .transpose(...) and .reshape(...)`},
		{texts{"a": "[[1,2],[3]]"}, 0, "operand a: the lists are ragged: item 1 of one is a list of shape [1], but item 0 is a list of shape [2]"},
		{texts{"a": "[1,[]]"}, 0, "operand a: the lists are ragged: item 1 of one is a list of shape [0], but item 0 is a number"},
		{texts{"a": "[1 2]"}, 0, `operand a: "1 2" is not a number: a list holds numbers or lists, with commas between`},
		{texts{"a": "[[1] [2]]"}, 0, `operand a: a comma is missing before "[2]]"`},
		{texts{"a": "[[1],[2]"}, 0, "operand a: a list has no closing ]"},
		{texts{"a": strings.Repeat("[", 65)}, 0, "operand a: the lists nest deeper than the limit of 64 axes"},
		{texts{"a": "[128]"}, dtype.Int8, "operand a: 128 does not fit in int8"},
		{texts{"a": "[-1]"}, dtype.Uint64, "operand a: -1 does not fit in uint64"},
		{texts{"a": "[1.5]"}, dtype.Int32, "operand a: 1.5 does not fit in int32"},
		{texts{"a": "[nan]"}, dtype.Int32, "operand a: nan does not fit in int32"},
		{texts{"a": "[2]"}, dtype.Bool, "operand a: 2 does not fit in bool"},
		{texts{"a": "[70000]"}, dtype.Float16, "operand a: 70000 does not fit in float16"},
		{texts{"a": "[1j]"}, dtype.Float64, "operand a: 1j does not fit in float64"},
	} {
		if _, err := load(t, nil, c.declared, c.operands); err == nil || err.Error() != c.want {
			t.Errorf("%v:\n got %v\nwant %s", c.operands, err, c.want)
		}
	}
}

func TestInputBytes(t *testing.T) {
	args := []codegen.Arg{{Name: "a", In: true}, {Name: "b", In: true}, {Name: "out", Out: true}}
	for want, operands := range map[int]texts{
		410: {"a": "float32[10,10]", "b": "uint8[10]", "out": "float32[10,10]"},
		400: {"x": "float32[100]", "a": "x[1:]", "b": "x[:-1]"},
		80:  {"x": "float32[100]", "a": "x[:10]", "b": "x[-10:]"},
		16:  {"a": "[1,2]", "b": "2.5"},
	} {
		list, err := Parse(args, operands, "")
		check(t, err)
		set, err := list.Placeholders()
		check(t, err)
		if got := set.InputBytes(); got != want {
			t.Errorf("%v: %d bytes, want %d", operands, got, want)
		}
	}
}

func TestRandom(t *testing.T) {
	dev := open(t)
	draw := func(seed string, n int) []float32 {
		a, err := Random(dev, seed, dtype.Float32, n)
		check(t, err)
		values, err := elemwise.ToSlice[float32](a)
		check(t, err)
		check(t, a.Close())
		return values
	}

	long := draw("a", pieceElements+1000)
	if !slices.Equal(long[:100], draw("a", 100)) {
		t.Error("one seed gave two sets of data")
	}
	if slices.Equal(long[:100], draw("b", 100)) {
		t.Error("two seeds gave one set of data")
	}
	for _, start := range []int{runElements, pieceElements} {
		part := long[start : start+1000]
		var sum, squares float64
		for _, x := range part {
			sum, squares = sum+float64(x), squares+float64(x*x)
		}
		if mean, variance := sum/1000, squares/1000; math.Abs(mean) > 0.15 || math.Abs(variance-1) > 0.2 {
			t.Errorf("from element %d: mean %.2f and variance %.2f, want 0 and 1", start, mean, variance)
		}
		if slices.Equal(part, long[:1000]) {
			t.Errorf("the data repeats from element %d", start)
		}
	}
}

func FuzzOperand(f *testing.F) {
	for _, text := range []string{"[[1,2.5],[true,-1j]].T", "int8[2,3][::-1].reshape(6)", "[[]][None]", "-0x1p3"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), ".np") {
			t.Skip("would open a file")
		}
		if v, err := load(t, nil, 0, texts{"a": text}); err == nil && v == nil {
			t.Errorf("%q gives neither a value nor an error", text)
		}
	})
}
