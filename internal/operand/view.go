package operand

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/elemwise"
)

type view func(*elemwise.Array) *elemwise.Array

var methods = map[string]func(*elemwise.Array, ...int) *elemwise.Array{
	".transpose": (*elemwise.Array).Transpose,
	".reshape":   (*elemwise.Array).Reshape,
}

func parseViews(text string) ([]view, error) {
	var views []view
	for text != "" {
		v, rest, err := parseView(text)
		if err != nil {
			return nil, err
		}
		views, text = append(views, v), rest
	}
	return views, nil
}

func parseView(text string) (v view, rest string, err error) {
	if spec, rest, ok := enclosed(text, "[", "]"); ok {
		return func(a *elemwise.Array) *elemwise.Array { return a.Slice(spec) }, rest, nil
	}
	if rest, ok := strings.CutPrefix(text, ".T"); ok {
		return (*elemwise.Array).T, rest, nil
	}
	for name, method := range methods {
		// NumPy takes the numbers one by one or as a tuple.
		inside, rest, ok := enclosed(text, name+"((", "))")
		if !ok {
			inside, rest, ok = enclosed(text, name+"(", ")")
		}
		if ok {
			ints, err := parseInts(inside)
			return func(a *elemwise.Array) *elemwise.Array { return method(a, ints...) }, rest, err
		}
	}
	return nil, "", fmt.Errorf("%.40q is not a view: those are [...], .T, .transpose(...) and .reshape(...)", text)
}

// parseInts reads whole numbers between commas. A last comma is allowed.
func parseInts(text string) ([]int, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var ints []int
	for field := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(text), ","), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a list of sizes or axes: %w", text, errors.Unwrap(err))
		}
		ints = append(ints, n)
	}
	return ints, nil
}

func applyViews(base any, views []view) (any, error) {
	if len(views) == 0 {
		return base, nil
	}
	a, ok := base.(*elemwise.Array)
	if !ok {
		return nil, errors.New("a scalar has no views")
	}
	for _, v := range views {
		a = v(a)
	}
	return a, a.Err()
}
