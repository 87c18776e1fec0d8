package layout

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// IndexKind tells the items of a NumPy index apart.
type IndexKind uint8

// The kinds of item.
const (
	Range    IndexKind = iota // start:stop:step
	Point                     // one position, which drops the axis
	NewAxis                   // None
	Ellipsis                  // ...
)

// Index is one comma-separated item of a NumPy index. The zero Index is ":".
type Index struct {
	Kind                       IndexKind
	Start, Stop, Step          int // Start is also a Point's position
	HasStart, HasStop, HasStep bool
}

// ParseIndex reads the text between the brackets of x[...].
func ParseIndex(text string) ([]Index, error) {
	items := strings.Split(text, ",")
	if last := len(items) - 1; strings.TrimSpace(items[last]) == "" {
		items = items[:last]
	}
	index := make([]Index, len(items))
	for i, item := range items {
		item = strings.TrimSpace(item)
		var ok bool
		if index[i], ok = parseItem(item); !ok {
			return nil, fmt.Errorf("bad index %q in [%s]: write an integer, start:stop:step, None or an ellipsis", item, text)
		}
	}
	return index, nil
}

func parseItem(item string) (ix Index, ok bool) {
	switch item {
	case "...":
		return Index{Kind: Ellipsis}, true
	case "None", "newaxis", "np.newaxis":
		return Index{Kind: NewAxis}, true
	}
	parts := strings.Split(item, ":")
	if len(parts) > 3 {
		return ix, false
	}
	values := [...]*int{&ix.Start, &ix.Stop, &ix.Step}
	given := [...]*bool{&ix.HasStart, &ix.HasStop, &ix.HasStep}
	for i, part := range parts {
		part = strings.TrimSpace(part)
		if part == "" || part == "None" {
			continue
		}
		// Atoi saturates, which is how Python treats a huge bound.
		n, err := strconv.Atoi(part)
		if errors.Is(err, strconv.ErrSyntax) {
			return ix, false
		}
		*values[i], *given[i] = n, true
	}
	if len(parts) == 1 {
		ix.Kind = Point
		return ix, ix.HasStart
	}
	return ix, true
}

// Index returns the view that NumPy's basic indexing gives.
func (l Layout) Index(index []Index) (Layout, error) {
	var count [Ellipsis + 1]int
	for _, ix := range index {
		count[ix.Kind]++
	}
	skipped := len(l.Shape) - count[Range] - count[Point]
	if skipped < 0 {
		return l, fmt.Errorf("%d indices are too many for shape %s", count[Range]+count[Point], Format(l.Shape))
	}
	if count[Ellipsis] > 1 {
		return l, errors.New("an index can have only one ellipsis")
	}
	if err := checkRank(len(l.Shape) - count[Point] + count[NewAxis]); err != nil {
		return l, err
	}

	view, axis := Layout{Offset: l.Offset}, 0
	keep := func(axes int) {
		for range axes {
			view.push(l.Shape[axis], l.Strides[axis])
			axis++
		}
	}
	for _, ix := range index {
		switch ix.Kind {
		case NewAxis:
			view.push(1, 0)
		case Ellipsis:
			keep(skipped)
		case Point:
			n := l.Shape[axis]
			if ix.Start < -n || ix.Start >= n {
				return l, fmt.Errorf("index %d is out of range for axis %d of shape %s", ix.Start, axis, Format(l.Shape))
			}
			view.Offset += (ix.Start + n) % n * l.Strides[axis]
			axis++
		case Range:
			if ix.HasStep && ix.Step == 0 {
				return l, fmt.Errorf("the step of a slice cannot be 0 (axis %d)", axis)
			}
			start, size, step := ix.resolve(l.Shape[axis])
			view.Offset += start * l.Strides[axis]
			view.push(size, step*l.Strides[axis])
			axis++
		}
	}
	keep(len(l.Shape) - axis)
	return view, nil
}

// resolve clips a Range to an axis of n elements, by Python's rules.
func (ix Index) resolve(n int) (start, size, step int) {
	step = 1
	if ix.HasStep {
		step = max(ix.Step, -math.MaxInt)
	}
	start, stop := 0, n
	if step < 0 {
		start, stop = n-1, -1
	}
	low, high := min(start, stop), max(start, stop)
	clip := func(bound int) int {
		if bound < 0 {
			bound += n
		}
		return min(max(bound, low), high)
	}
	if ix.HasStart {
		start = clip(ix.Start)
	}
	if ix.HasStop {
		stop = clip(ix.Stop)
	}
	if stop == start || (stop < start) != (step < 0) {
		return 0, 0, 1
	}
	size = (abs(stop-start)-1)/abs(step) + 1
	if size == 1 {
		step = 1 // it is never taken, and a huge one would overflow the stride
	}
	return start, size, step
}

// Edges returns a view of the first and last n positions along each axis. Its
// elements are in the right order, but its axes are not l's.
func (l Layout) Edges(n int) Layout {
	view := Layout{Offset: l.Offset}
	for axis, size := range l.Shape {
		switch stride := l.Strides[axis]; {
		case size > 2*n:
			view.push(2, (size-n)*stride)
			view.push(n, stride)
		case size != 1:
			view.push(size, stride)
		}
	}
	return view
}
