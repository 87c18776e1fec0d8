package codegen

// Signatures returns [Kernel.Args] for each of the kernel's signatures, in the order that
// [Kernel.Check] tries them. They differ only in their types.
func (k *Kernel) Signatures() [][]Arg {
	var all [][]Arg
	for _, types := range k.checked.Signatures() {
		args := k.Args()
		for i, t := range types {
			args[i].Type = t
		}
		all = append(all, args)
	}
	return all
}
