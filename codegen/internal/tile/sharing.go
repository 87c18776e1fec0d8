package tile

import "slices"

// This file lets several arguments use one copy in shared memory.

const maxHalo = 16 // elements

// viewShift is how far a view's elements are from those of its copy's owner.
type viewShift struct {
	along PerAxis
	rest  int // for a view that lies between the owner's elements, as a pixel's colours do
}

// halo has the extremes of the shifts of a copy's readers.
type halo struct {
	low, high        PerAxis
	minRest, maxRest int
}

func (h *halo) width(axis int) int { return h.high[axis] - h.low[axis] }

// ShareHalos lets the shifted views of one array read one copy, which has a halo. It changes
// only parameters, since the placeholders that kernels are warmed on have no addresses.
func (p *Planner) ShareHalos(v *Variant) {
	for view := range p.copies {
		if !p.ownsInputCopy(view) {
			continue
		}
		for owner := range view {
			if p.ownsInputCopy(owner) && p.areOneArray(view, owner) && p.tryToShare(v, view, owner) {
				p.SharesHalos = true
				break
			}
		}
	}
}

func (p *Planner) ownsInputCopy(arg int) bool { return p.Args[arg].In && p.copies[arg].owner == arg }

func (p *Planner) areOneArray(a, b int) bool {
	return p.Args[a].Size == p.Args[b].Size && p.Operands[a].Base == p.Operands[b].Base
}

// tryToShare has a view read an owner's copy, if a halo can cover it and there is room for that.
func (p *Planner) tryToShare(v *Variant, view, owner int) bool {
	before := p.copies[owner]
	shift, ok := p.widenHalo(view, owner)
	if ok {
		p.copies[view].owner = owner
		ok = p.layOut(v)
	}
	if ok {
		p.copies[view].shift = shift
	} else {
		p.copies[view].owner = view
		p.copies[owner] = before
	}
	return ok
}

// widenHalo makes an owner's halo cover a view, and reports whether that is the owner moved by a few elements.
func (p *Planner) widenHalo(view, owner int) (shift viewShift, ok bool) {
	c := &p.copies[owner]
	h := &c.halo
	shift.rest = p.Domain.Offsets[view] - p.Domain.Offsets[owner]
	for _, axis := range slices.Backward(c.axisOrder[:p.rank()]) {
		stride := p.Domain.Stride(axis, owner)
		steps := nearestMultiple(shift.rest, stride)
		shift.along[axis] = steps
		shift.rest -= steps * stride

		h.low[axis] = min(h.low[axis], steps)
		h.high[axis] = max(h.high[axis], steps)
		if stride != p.Domain.Stride(axis, view) || h.width(axis) > min(maxHalo, p.Domain.Shape[axis]-1) {
			return shift, false
		}
	}
	h.minRest = min(h.minRest, shift.rest)
	h.maxRest = max(h.maxRest, shift.rest)
	return shift, h.maxRest-h.minRest < maxHalo
}

// nearestMultiple returns the number of strides that comes nearest to an offset.
func nearestMultiple(offset, stride int) int {
	if stride == 0 {
		return 0
	}
	return offset/stride + 2*(offset%stride)/stride
}

// StoreInPlace lets an output be made in the copy of an input that is laid out like it.
// It reports whether there is one.
func (p *Planner) StoreInPlace(v *Variant, output int) bool {
	for i, arg := range p.Args[:output] {
		c := &p.copies[i]
		isFree := v.Copies(i) && !arg.Out && !c.alsoStored
		isAlignedAlike := (p.Addresses[i]-p.Addresses[output])%granuleBytes == 0
		if isFree && isAlignedAlike && arg.Size == p.Args[output].Size && p.Domain.InStep(i, output) {
			c.alsoStored = true
			p.copies[output].owner = i
			return true
		}
	}
	return false
}
