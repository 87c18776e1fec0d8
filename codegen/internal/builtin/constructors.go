package builtin

// Constructors are the functions that make an array in a body. None is a kernel.
var Constructors = []string{"zeros", "ones", "zeros_like", "ones_like", "eye", "arange"}
