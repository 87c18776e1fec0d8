package sweep

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// orderFile returns the entries as a reader of the printed file gets them.
func orderFile(t *testing.T, seed uint64, elements int) []kernelfile.Entry {
	t.Helper()
	entries, err := Order(seed, elements)
	noError(t, err)
	var b strings.Builder
	for _, e := range entries {
		b.WriteString(e.String())
	}
	file, err := kernelfile.Read("order.toml", strings.NewReader(b.String()))
	noError(t, err)
	return file.Entries
}

func TestOrderSeeds(t *testing.T) {
	first := fmt.Sprint(orderFile(t, 1, FullElements))
	if diff := cmp.Diff(first, fmt.Sprint(orderFile(t, 1, FullElements))); diff != "" {
		t.Errorf("one seed gave two files (-first +second):\n%s", diff)
	}
	if first == fmt.Sprint(orderFile(t, 2, FullElements)) {
		t.Error("two seeds gave one file")
	}
}

func TestOrderOperandsAreSoundAndFit(t *testing.T) {
	for seed := range uint64(20) {
		elements := []int{minElements, FullElements}[seed%2]
		for _, e := range orderFile(t, seed, elements) {
			for _, text := range e.Operands {
				list, err := operand.Parse([]codegen.Arg{{Name: "x", In: true}}, map[string]string{"x": text}, "")
				noError(t, err)
				described, err := list.Describe()
				noError(t, err)
				low, high := elements/8, elements
				if strings.HasPrefix(e.Name, "small") || text == e.Operands["table"] {
					low, high = 2, max(high, 1000)
				}
				if n := layout.Size(described["x"].Layout.Shape); n < low || n > high {
					t.Errorf("seed %d: %s has the operand %s", seed, e.Name, text)
				}
			}
		}
	}
}

func TestOrderSpread(t *testing.T) {
	entries := orderFile(t, 1, FullElements)
	types, texts := map[string]map[string]bool{}, map[string]string{}
	for _, e := range entries {
		parts := strings.Split(e.Name, "_")
		if types[parts[0]] == nil {
			types[parts[0]] = map[string]bool{}
		}
		types[parts[0]][parts[1]] = true
		texts[parts[0]] += e.String()
	}
	if len(entries) != 100 {
		t.Errorf("%d cases, want 100", len(entries))
	}
	for _, c := range orderClasses {
		if len(types[c.name]) != len(c.types) {
			t.Errorf("%s has the types %v, want all of %v", c.name, types[c.name], c.types)
		}
		for _, part := range []string{".ascending(", ".descending(", ".below(1)"} {
			if !strings.Contains(texts[c.name], part) {
				t.Errorf("%s has no case with %s", c.name, part)
			}
		}
	}
}
