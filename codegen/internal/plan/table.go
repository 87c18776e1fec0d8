package plan

// fillTable lays out the Table of generic.cu.tmpl.
func (l *Launch) fillTable(k *Kernel, operands []Operand) {
	l.Table = append(l.Table, uint64(l.count), uint64(len(l.loop.Shape)))
	for i, operand := range operands {
		l.Table = appendOperand(l.Table, operand, l.addresses[i])
	}
	for axis, size := range l.loop.Shape {
		l.Table = appendAxis(l.Table, size)
		for i := range operands {
			l.Table = append(l.Table, uint64(l.loop.Stride(axis, i)))
		}
	}
	l.Params = append(l.Params, 0)
	if k.Faults {
		l.Params = append(l.Params, 0)
	}
}

// appendOperand and appendAxis lay out the device helpers Operand and Axis.
func appendOperand(table []uint64, o Operand, address uint64) []uint64 {
	return append(table, o.Bits[0], o.Bits[1], address, 0)
}

func appendAxis(table []uint64, size int) []uint64 {
	divisor := max(size, 1) // nothing is divided by an empty axis
	return append(table, uint64(size), magic(divisor, true), shift(divisor))
}
