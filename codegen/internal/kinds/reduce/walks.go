package reduce

import "slices"

// walkData is one walk along a box's lines, in tiled_core.cu.tmpl.
type walkData struct {
	passData
	Running []string  // the scans whose totals so far it keeps
	Gives   string    // the step whose terms it adds up, if any
	Stores  []argData // the arrays that it emits
}

// WalkFor returns the walk that finds each member's total for a scan.
func (p passData) WalkFor(scan string) walkData {
	return walkData{passData: p, Running: p.Scans[:slices.Index(p.Scans, scan)], Gives: scan}
}

// LastWalk returns the one that reduces and emits.
func (p passData) LastWalk() walkData {
	w := walkData{passData: p, Running: p.Scans, Gives: p.Reduce}
	for _, arg := range p.Args {
		if p.Emits && arg.Out && arg.Array {
			w.Stores = append(w.Stores, arg)
		}
	}
	return w
}

// Arrays lists those that the walk loads or stores.
func (w walkData) Arrays() []argData {
	return slices.DeleteFunc(slices.Clone(w.Args), func(arg argData) bool {
		return arg.Is("Scalar") || !slices.Contains(w.Loads, arg) && !slices.Contains(w.Stores, arg)
	})
}

// Steps lists the pass's scans, and then any reduction.
func (p passData) Steps() []string {
	if p.Reduce == "" {
		return p.Scans
	}
	return append(slices.Clip(p.Scans), p.Reduce)
}

// AllPasses returns the last pass, with what any of them loads.
func (d *coreData) AllPasses() passData {
	all := d.Passes[len(d.Passes)-1]
	all.Loads = slices.DeleteFunc(slices.Clone(d.Args), func(arg argData) bool {
		return !slices.ContainsFunc(d.Passes, func(p passData) bool { return slices.Contains(p.Loads, arg) })
	})
	return all
}

// RunRankText spells how many of a box's axes the outputs' runs lie along.
func (d *coreData) RunRankText() string {
	if d.AllPasses().Emits {
		return "run_rank"
	}
	return "0"
}
