package operand

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/internal/layout"
)

type view func(layout.Layout) (layout.Layout, error)

var methods = map[string]func(layout.Layout, []int) (layout.Layout, error){
	".transpose": layout.Layout.Transpose,
	".reshape":   layout.Layout.Reshape,
}

var asStrided = regexp.MustCompile(`^\.as_strided\(\s*\((.*?)\)\s*,\s*\((.*?)\)\s*(?:,\s*(-?\d+)\s*)?\)`)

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
		items, err := layout.ParseIndex(spec)
		return func(l layout.Layout) (layout.Layout, error) { return l.Index(items) }, rest, err
	}
	if rest, ok := strings.CutPrefix(text, ".T"); ok {
		return func(l layout.Layout) (layout.Layout, error) { return l.Transpose(nil) }, rest, nil
	}
	if m := asStrided.FindStringSubmatch(text); m != nil {
		shape, shapeErr := parseInts(m[1])
		strides, stridesErr := parseInts(m[2])
		offset, offsetErr := parseInts(cmp.Or(m[3], "0"))
		v = func(l layout.Layout) (layout.Layout, error) { return l.AsStrided(shape, strides, offset[0]) }
		return v, text[len(m[0]):], cmp.Or(shapeErr, stridesErr, offsetErr)
	}
	for name, method := range methods {
		// NumPy takes the numbers one by one or as a tuple.
		inside, rest, ok := enclosed(text, name+"((", "))")
		if !ok {
			inside, rest, ok = enclosed(text, name+"(", ")")
		}
		if ok {
			ints, err := parseInts(inside)
			return func(l layout.Layout) (layout.Layout, error) { return method(l, ints) }, rest, err
		}
	}
	return nil, "", fmt.Errorf("%.40q is not a view: "+
		"those are [...], .T, .transpose(...), .reshape(...) and .as_strided(...)", text)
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
