package builtin

// ArrayKernel is the ready kernel of an [ArrayFunction], which takes vectors or matrices as its cores.
type ArrayKernel struct{ Signature, Body string }

// Kernel returns f's ready kernel. One that only names axes or fills an array has none.
func (f *ArrayFunction) Kernel() (k ArrayKernel, found bool) {
	k, found = arrayKernels[f.Name]
	return k, found
}

var arrayKernels = map[string]ArrayKernel{
	"full":     {"size, fill_value -> out[m]", "out = full(size, fill_value)"},
	"linspace": {"start, stop, num -> out[m]", "out = linspace(start, stop, num)"},

	"concatenate":  {"a[n], b[m] -> out[n+m]", "out = concatenate((a, b))"},
	"stack":        {"a[n], b[n] -> out[2,n]", "out = stack((a, b))"},
	"hstack":       {"a[n], b[m] -> out[n+m]", "out = hstack((a, b))"},
	"vstack":       {"a[n,d], b[m,d] -> out[n+m,d]", "out = vstack((a, b))"},
	"column_stack": {"a[n], b[n] -> out[n,2]", "out = column_stack((a, b))"},

	"reshape":             {"a[n], rows, columns -> out[h,w]", "out = reshape(a, (rows, columns))"},
	"ravel":               {"a[h,w] -> out[n]", "out = ravel(a)"},
	"transpose":           {"a[h,w] -> out[w,h]", "out = transpose(a)"},
	"flip":                {"a[n] -> out[n]", "out = flip(a)"},
	"diagonal":            {"a[h,w] -> out[n]", "out = diagonal(a)"},
	"sliding_window_view": {"a[n], window_shape -> out[m,w]", "out = sliding_window_view(a, window_shape)"},

	"roll":            {"a[n], shift -> out[n]", "out = roll(a, shift)"},
	"pad":             {"a[n], pad_width -> out[m]", "out = pad(a, pad_width)"},
	"tile":            {"a[n], reps -> out[m]", "out = tile(a, reps)"},
	"repeat":          {"a[n], repeats -> out[m]", "out = repeat(a, repeats)"},
	"take_along_axis": {"a[n], indices[m] -> out[m]", "out = take_along_axis(a, indices)"},
	"diff":            {"a[n] -> out[m]", "out = diff(a)"},
	"tril":            {"a[h,w] -> out[h,w]", "out = tril(a)"},
	"triu":            {"a[h,w] -> out[h,w]", "out = triu(a)"},
	"diag":            {"a[n] -> out[n,n]", "out = diag(a)"},
	"trace":           {"a[h,w] -> out", "out = trace(a)"},
	"outer":           {"a[n], b[m] -> out[n,m]", "out = outer(a, b)"},
}
