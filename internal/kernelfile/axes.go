package kernelfile

import (
	"fmt"
	"strconv"
	"strings"
)

// Axes is the axes that a call names for its core dimension. The zero Axes names none, and
// so leaves them to the kernel.
type Axes struct {
	Given, All bool
	List       []int
}

// parseAxes reads an integer, a list of them, or text such as "0,2" or "all".
func parseAxes(v any) (Axes, error) {
	if v == nil {
		return Axes{}, nil
	}
	text := strings.ToLower(strings.Trim(operandText(v), " ()[]"))
	axes := Axes{Given: true, All: text == "all"}
	if axes.All || text == "" && v != "" {
		return axes, nil
	}
	for item := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		axis, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil {
			return Axes{}, fmt.Errorf("axis %.40q is not a list of integers such as 0,2, or all", fmt.Sprint(v))
		}
		axes.List = append(axes.List, axis)
	}
	return axes, nil
}

// Value returns the axes as an Entry has them.
func (a Axes) Value() any {
	switch {
	case !a.Given:
		return nil
	case a.All:
		return "all"
	case len(a.List) == 0:
		return "()" // since TOML's encoder would leave an empty list out
	}
	list := make([]any, len(a.List))
	for i, axis := range a.List {
		list[i] = int64(axis)
	}
	return list
}
