package bench

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

// ErrMismatch marks results that are not those of the kernel's generic variant.
var ErrMismatch = errors.New("differs from the generic variant's")

// Check runs a job in the variant that is timed and in the generic one, each on operands of
// its own, and compares the results on the device.
func (b *Bench) Check(job workload.Job) error { return b.check(job, job.Kernel.CallAll) }

// results is a call's operands and outputs.
type results struct {
	operands *workload.Set
	outputs  []*elemwise.Array
}

func (r results) close() error { return errors.Join(closeAll(r.outputs), r.operands.Close()) }

func (b *Bench) check(job workload.Job, tuned func(args ...any) ([]*elemwise.Array, error)) (err error) {
	want, err := b.runGeneric(job, func(*elemwise.Array) error { return nil })
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, want.close()) }()

	var got results
	if got.operands, err = job.LoadTiled(b.tiles); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, got.close()) }()
	args, names := got.operands.Args(), job.Kernel.Outputs()
	added := map[int]*elemwise.Array{}
	for i, name := range names {
		out, given := got.operands.Output(name)
		if !given {
			// A new output may be memory that an earlier call left the right answer in.
			like := want.outputs[i]
			if out.Whole, err = elemwise.Zeros(b.dev, like.DType(), like.Size()); err != nil {
				return err
			}
			out.View = out.Whole.AsStrided(like.Shape(), like.Strides(), 0)
			args, added[i] = append(args, elemwise.Named(name, out.View)), out.View
		}
		got.outputs = append(got.outputs, out.Whole)
		// Where the old elements are read, or a mask keeps them, both calls must start from the same.
		if !out.Read && !got.operands.Masked() {
			if err := spoil(out.View, want.outputs[i]); err != nil {
				return err
			}
		}
	}
	outputs, err := tuned(args...)
	if errors.Is(err, elemwise.ErrArgs) { // a body that counts on a new output's zeros refuses one that is passed
		outputs, err = tuned(got.operands.Args()...)
		for i, out := range outputs {
			if added[i] != nil {
				err, outputs[i] = errors.Join(err, added[i].CopyFrom(out), out.Close()), added[i]
			}
		}
	}
	if err := errors.Join(err, wait(outputs)); err != nil {
		return err
	}
	for i, name := range names {
		if err := b.compareOutput(job, i, got.outputs[i], want); err != nil {
			return fmt.Errorf("output %s: %w", name, err)
		}
	}
	return nil
}

// runGeneric lets prepare change each of the operands' arrays first.
func (b *Bench) runGeneric(job workload.Job, prepare func(*elemwise.Array) error) (r results, err error) {
	if r.operands, err = job.LoadTiled(b.tiles); err != nil {
		return results{}, err
	}
	for _, a := range r.operands.Arrays() {
		err = errors.Join(err, prepare(a))
	}
	if err == nil {
		r.outputs, err = job.Kernel.CallAll(append(r.operands.Args(), elemwise.Generic())...)
	}
	if err := errors.Join(err, wait(r.outputs)); err != nil {
		return results{}, errors.Join(fmt.Errorf("the generic variant: %w", err), r.close())
	}
	return r, nil
}

// compareOutput takes the whole array that output i is a view of, so a store that misses the view shows too.
func (b *Bench) compareOutput(job workload.Job, i int, got *elemwise.Array, want results) error {
	view, whole := want.outputs[i], want.outputs[i]
	if out, given := want.operands.Output(job.Kernel.Outputs()[i]); given {
		whole = out.Whole
	}
	hasCore := slices.ContainsFunc(job.Kernel.Args(), func(arg codegen.Arg) bool { return len(arg.Dims) > 0 })
	if !hasCore || !isInexact(view.DType()) {
		return compare(got, whole, 0)
	}

	allowed := tolerances[view.DType().Real()]
	scale, err := largest(view)
	if err != nil {
		return err
	}
	limit := allowed.ofResult*scale + allowed.absolute
	mismatch := compare(got, whole, limit)
	if !errors.Is(mismatch, ErrMismatch) {
		return mismatch
	}

	// A sum that cancels is small beside its rounding errors, which go with its terms' magnitudes.
	positive, err := b.runGeneric(job, dropSigns)
	if err != nil {
		return errors.Join(mismatch, err)
	}
	scale, err = largest(positive.outputs[i])
	if err := errors.Join(err, positive.close()); err != nil {
		return err
	}
	return compare(got, whole, limit+allowed.ofTerms*scale)
}
