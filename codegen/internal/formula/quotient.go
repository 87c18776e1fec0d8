package formula

// AsQuotient returns the operands of a formula that is a // b, or else nil. The formula may be nil.
func (f *Formula) AsQuotient() (dividend, divisor *Formula) {
	if f == nil || f.op != "floor_divide" {
		return nil, nil
	}
	return f.operands[0], f.operands[1]
}
