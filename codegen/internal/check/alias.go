package check

import (
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// In NumPy, a change to an array shows in every name for it or for a part of it. Views of
// memory do the same here. This file refuses the names that would miss such a change.

// owner stands for memory that some names would share in NumPy.
type owner struct{ names []string }

// lostAlias is the binding of a name that cannot follow what it is a view of.
func lostAlias(why string) binding { return binding{partial: true, lost: why, needsCopy: true} }

var viewOfEither = lostAlias("the memory that it is a view of depends on the path")

// detached returns v as a copy, through which nothing else can be changed.
func (v value) detached() value {
	v.view, v.owner, v.mayView = nil, nil, nil
	return v
}

// writables returns the storages that NumPy might change through v.
func (v value) writables() []*storage {
	if v.view != nil && v.view.writable {
		return []*storage{v.view.storage}
	}
	return v.mayView
}

// isStaleView reports whether a name is a view of a local whose memory has been used again.
func (b binding) isStaleView(name string) bool {
	return b.view != nil && b.view.rebound > b.born && b.view.Var.Name != name
}

// loseAliases drops the other names that NumPy would change along with this one.
func (c *checker) loseAliases(name string) {
	b, _ := c.env.get(name)
	if b.owner == nil {
		return
	}
	for _, other := range b.owner.names {
		alias, _ := c.env.get(other)
		if follows := alias.view != nil && b.view != nil && alias.view.storage == b.view.storage; other != name && alias.owner == b.owner && !follows {
			c.env.set(other, lostAlias(fmt.Sprintf("it shares elements with %q, which has changed", name)))
		}
	}
}

// staysView reports whether one of several values that are assigned together needs no copy, and must have none.
func (c *checker) staysView(s *syntax.Assign, i int, v value) bool {
	name := s.Targets[i].Text
	if v.shape == nil || v.view == nil || s.Places[i] != nil || c.arrays[name] != nil || c.canKeep(name, v) {
		return false
	}
	for j, target := range s.Targets {
		if s.Places[j] == nil && v.view.isLocal() && target.Text == v.view.Var.Name {
			return false
		}
	}
	return true
}
