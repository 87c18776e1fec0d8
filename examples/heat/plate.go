package main

import (
	"context"
	"errors"
	"image"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

const (
	// rate is the diffusivity, in cells squared per step. Above 0.25 the steps are unstable.
	rate = 0.24
	// stepsPerReplay is even, so that a replay ends in the array that it began in.
	stepsPerReplay = 200
)

var (
	diffuse = elemwise.MustKernel("rate, u, north, south, west, east, heating -> next",
		"next = u + rate*(north + south + west + east - 4*u) + heating")
	largestChange = elemwise.MustKernel("a[n], b[n] -> out", "out = max(abs(a - b))")
	// Each channel rises from 0 to 255 over a third of the range, which goes from black through red and yellow to white.
	glow = elemwise.MustKernel("u, hottest, third -> uint8 out", "out = uint8(255 * clip(3*u/hottest - third, 0, 1))")
)

// plate is a grid of temperatures, whose outermost cells are held at 0.
type plate struct {
	on       elemwise.Place
	u        *elemwise.Array
	residual *elemwise.Array // the most that the last step changed any cell
	graph    *elemwise.Graph
	steps    int
}

// newPlate returns a cold plate of the shape of heating, which is what each cell gains in a step.
func newPlate(on elemwise.Place, heating *elemwise.Array) (*plate, error) {
	u, err := elemwise.Zeros(on, dtype.Float32, heating.Shape()...)
	if err != nil {
		return nil, err
	}
	spare, err := u.Copy()
	if err != nil {
		return nil, err
	}
	p := &plate{on: on, u: u}
	p.graph, err = elemwise.NewGraph(on, func(r elemwise.Place) (err error) {
		for range stepsPerReplay / 2 {
			if err := errors.Join(step(r, u, spare, heating), step(r, spare, u, heating)); err != nil {
				return err
			}
		}
		p.residual, err = largestChange.Call(u, spare, elemwise.AllAxes(), elemwise.On(r))
		return err
	})
	return p, err
}

// step sets next's inner cells from u's. The views copy nothing.
func step(on elemwise.Place, u, next, heating *elemwise.Array) error {
	const inner = "1:-1, 1:-1"
	north, south := u.Slice(":-2, 1:-1"), u.Slice("2:, 1:-1")
	west, east := u.Slice("1:-1, :-2"), u.Slice("1:-1, 2:")
	return diffuse.Run(rate, u.Slice(inner), north, south, west, east,
		heating.Slice(inner), next.Slice(inner), elemwise.On(on))
}

// advance queues some replays, and does not wait for them.
func (p *plate) advance(replays int) error {
	for range replays {
		if err := p.graph.Replay(p.on); err != nil {
			return err
		}
		p.steps += stepsPerReplay
	}
	return nil
}

// readResidual waits for the steps that are queued.
func (p *plate) readResidual(ctx context.Context) (float32, error) {
	var residual [1]float32
	err := p.residual.CopyTo(ctx, residual[:])
	return residual[0], err
}

// draw returns a pixel for each cell.
func (p *plate) draw(ctx context.Context) (_ image.Image, err error) {
	scope := elemwise.NewScope(p.on)
	defer func() { err = errors.Join(err, scope.Close()) }()
	hottest, err := ufunc.Max.Call(p.u, elemwise.On(scope))
	if err != nil {
		return nil, err
	}
	// The cells broadcast against the four channels. Alpha's third is over before the range begins.
	pixels, err := glow.Call(p.u.NewAxis(2), hottest, []float32{0, 1, 2, -1})
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, p.u.Shape()[1], p.u.Shape()[0]))
	return picture, pixels.CopyTo(ctx, picture.Pix)
}
