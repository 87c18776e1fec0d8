package workload

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFewestBytes(t *testing.T) {
	dev := open(t)
	for _, c := range []struct {
		operands texts
		want     [2]int // read, and written to an operand
	}{
		{texts{"a": "float32[10,10]", "b": "uint8[10]", "out": "float32[10,10]"}, [2]int{410, 400}},
		{texts{"x": "float32[100]", "a": "x[1:]", "b": "x[:-1]"}, [2]int{400, 0}},
		{texts{"x": "float32[100]", "a": "x[:10]", "b": "x[-10:]"}, [2]int{80, 0}},
		{texts{"x": "float32[100]", "a": "x[:32]", "b": "x[:32]"}, [2]int{128, 0}},
		{texts{"a": "[1,2]", "b": "2.5"}, [2]int{16, 0}},
		{texts{"a": "float32[0,4]", "b": "1"}, [2]int{0, 0}},
		{texts{"a": "float32[100][::2]", "b": "1", "out": "float32[800][::16]"}, [2]int{400, 50 * 32}},
		{texts{"a": "float32[10,64][:, 7:9]", "b": "1"}, [2]int{10 * 2 * 32, 0}},
		{texts{"a": "float32[100].as_strided((50,10), (0,1))", "b": "1"}, [2]int{40, 0}},
		{texts{"a": "float32[100].as_strided((50,10), (1,1))", "b": "1"}, [2]int{59 * 4, 0}},
	} {
		set, err := job(t, "", "out = a + b", c.operands).Load(dev)
		check(t, err)
		if diff := cmp.Diff(c.want, [2]int{set.InputBytes(), set.OutputBytes()}); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.operands, diff)
		}
	}
}

func TestFewestBytesOfAHugeView(t *testing.T) {
	set, err := job(t, "", "out = a", texts{"a": "uint8[1000000,1000000,64][::2, :, :3]"}).Placeholders()
	check(t, err)
	if got, want := set.InputBytes(), 500_000*1_000_000*32; got != want {
		t.Errorf("%d bytes, want %d", got, want)
	}
}
