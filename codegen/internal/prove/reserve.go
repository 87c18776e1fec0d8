package prove

// Reserve sets some IDs aside, from NextID on. They are for symbols that are met late, and
// that count as earlier than every counter.
func (p *Prover) Reserve(n int) { p.nextID += n }
