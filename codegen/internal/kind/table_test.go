package kind_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// newTable has a field of each type, and needs padding both before a field and at its end.
func newTable(followers *int) *kind.Table {
	t := kind.NewTable("Table")
	t.Int("i64 first", func() int { return -1 })
	t.Comment("may be negative")
	t.Array("Arg", "args", 2, func(arg *kind.Record, i int) {
		arg.Operand("operand", func() ([2]uint64, uint64) { return [2]uint64{1, 2}, uint64(100 + i) })
	})
	t.FastDivmod("width", func() int { return 8 })
	t.Follow("Part", func() int { return *followers }, func(part *kind.Record, index func() int) {
		for _, name := range []string{"left", "right"} {
			part.Nested("Side", name, func(side *kind.Record) {
				side.Bool("is_left", func() bool { return name == "left" })
			})
		}
		part.Ints("u64 numbers", 2, func(i int) int { return 10*index() + i })
		part.OffsetCalc("offsets", func(o *kind.OffsetCalc) {
			o.AddAxis(2, 3)
			o.AddAxis(1, 99) // is dropped
			o.AddAxis(2, 6)  // merges with the first
			o.AddAxis(5, 50+index())
		})
	})
	return t
}

func TestTableDefinesItsStructs(t *testing.T) {
	const want = `struct alignas(16) Arg {
  Operand operand;
};
static_assert(sizeof(Arg) == 32);

struct alignas(16) Table {
  i64 first;  // may be negative
  Arg args[2];
  FastDivmod width;
};
static_assert(sizeof(Table) == 112);

struct Side {
  u64 is_left;
};
static_assert(sizeof(Side) == 8);

struct Part {
  Side left;
  Side right;
  u64 numbers[2];
  OffsetCalc offsets;
};
static_assert(sizeof(Part) == 48);`
	if diff := cmp.Diff(want, newTable(new(0)).String()); diff != "" {
		t.Errorf("the structs (-want +got):\n%s", diff)
	}
}

func TestTableWritesThePresentValues(t *testing.T) {
	followers := 3
	table := newTable(&followers)
	words := table.Append(nil)
	followers = 2
	want := []uint64{
		1<<64 - 1, 0, // first, and padding
		1, 2, 100, 0, 1, 2, 101, 0, // args
		8, 1, 3, 0, // width, and padding
		1, 0, 0, 1, 1 << 32, 50, // the first Part
		1, 0, 10, 11, 1<<32 | 1, 51, // the second
		4, 1, 2, 3, 4, 1, 2, 3, // an OffsetCalcAxis for each
	}
	if diff := cmp.Diff(want, table.Append(words[:0])); diff != "" {
		t.Errorf("the words (-want +got):\n%s", diff)
	}
	if n := testing.AllocsPerRun(10, func() { table.Append(words[:0]) }); n != 0 {
		t.Errorf("writing the table again allocates %v times", n)
	}
}
