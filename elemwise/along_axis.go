package elemwise

import (
	"slices"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// alongAxis calls f with the array and the one axis that some options name, or else the default one. For
// [AllAxes] that is the array flattened, which may take a copy. The place for f's call may be nil, for none.
func (a *Array) alongAxis(given options, defaultAxis int, f func(a *Array, axis int, ec *execContext) error) error {
	if err := a.Err(); err != nil {
		return err
	}
	if given.Axes.All {
		if flat := a.Reshape(a.Size()); flat.err == nil {
			return f(flat, 0, given.on)
		}
		return a.useAt(given.on, func(ec *execContext) error {
			return ec.withCopy(a, func(dense *Array) error { return f(dense.Reshape(a.Size()), 0, ec) })
		})
	}
	list := []int{defaultAxis}
	if given.Axes.Given {
		list = given.Axes.List.AppendTo(nil)
	}
	if len(list) != 1 {
		return errs.Newf(ErrArgs, "the call works along one axis, or all of them, not %d", len(list))
	}
	set, err := layout.ResolveAxes(list, a.layout.Shape)
	if err != nil {
		return errs.Mark(err, ErrShape)
	}
	return f(a, set.First(), given.on)
}

// onlyPlace returns what an On among some options names, or nil. They may have no other.
func onlyPlace(name string, list []Option) (*execContext, error) {
	on, isOnlyPlace := placeIn(list)
	if !isOnlyPlace {
		return nil, errs.Newf(ErrArgs, "%s takes no option but On", name)
	}
	return on, nil
}

// axisAndPlace returns what some options set, which may be only those.
func axisAndPlace(name string, list []Option) (options, error) {
	if slices.ContainsFunc(list, func(o Option) bool { return o != nil && !is[axes](o) && !is[*execContext](o) }) {
		return options{}, errs.Newf(ErrArgs, "%s takes no option but Axis and On", name)
	}
	_, given := withOptions(list)
	return given, nil
}
