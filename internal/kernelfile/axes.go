package kernelfile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
)

// parseAxes reads an integer, a list of them, or text such as "0,2" or "all".
func parseAxes(v any) (codegen.Axes, error) {
	if v == nil {
		return codegen.Axes{}, nil
	}
	text := strings.ToLower(strings.Trim(operandText(v), " ()[]"))
	axes := codegen.Axes{Given: true, All: text == "all"}
	if axes.All || text == "" && v != "" {
		return axes, nil
	}
	var list []int
	for item := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		axis, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil {
			return codegen.Axes{}, fmt.Errorf("axis %.40q is not a list of integers such as 0,2, or all", fmt.Sprint(v))
		}
		list = append(list, axis)
	}
	axes.List = codegen.IntsOf(list...)
	return axes, nil
}

// AxisValue returns some axes as an Entry has them.
func AxisValue(a codegen.Axes) any {
	switch {
	case !a.Given:
		return nil
	case a.All:
		return "all"
	case a.List.Len() == 0:
		return "()" // since TOML's encoder would leave an empty list out
	}
	list := make([]any, a.List.Len())
	for i := range list {
		list[i] = int64(a.List.At(i))
	}
	return list
}
