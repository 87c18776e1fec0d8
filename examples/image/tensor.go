package main

import (
	"errors"
	"image"
	"image/draw"

	"github.com/gpuelem/gpuelem/elemwise"
)

// resize makes one pixel of the output from the four nearest in the picture. Their centres are at
// half steps, as with PyTorch's align_corners=False, and there is no antialiasing.
var resize = elemwise.MustKernel("uint8 pixels[h,w,3], float32 down, float32 across -> float16 out[3]", `
	y = max((float32(index(-2)) + 0.5)*down - 0.5, 0)
	x = max((float32(index(-1)) + 0.5)*across - 0.5, 0)
	y0, x0 = min(int64(y), h-1), min(int64(x), w-1)
	y1, x1 = min(y0+1, h-1), min(x0+1, w-1)
	fy, fx = y - floor(y), x - floor(x)

	top    = pixels[y0, x0]*(1-fx) + pixels[y0, x1]*fx
	bottom = pixels[y1, x0]*(1-fx) + pixels[y1, x1]*fx
	colour = top*(1-fy) + bottom*fy

	centre = float32([0.485, 0.456, 0.406] * 255)
	spread = float32([0.229, 0.224, 0.225] * 255)
	out = (colour - centre) / spread`)

// toTensor resizes and normalises any view of pixels, into a new array of shape (1, 3, height, width).
func toTensor(pixels *elemwise.Array, height, width int) (*elemwise.Array, error) {
	if err := pixels.Err(); err != nil {
		return nil, err
	}
	from := pixels.Shape()
	down, across := float32(from[0])/float32(height), float32(from[1])/float32(width)
	// The whole picture is one core, so no operand says how many pixels to make: Shape does.
	// Axis puts the output's core, the colours, between the batch and the rows.
	return resize.Call(pixels, down, across, elemwise.Shape(1, height, width), elemwise.Axis(1))
}

// upload returns a view of shape (height, width, 3) that leaves alpha out. The scope owns its memory.
func upload(scope *elemwise.Scope, picture image.Image) (*elemwise.Array, error) {
	bounds := picture.Bounds()
	if bounds.Empty() {
		return nil, errors.New("the picture has no pixels")
	}
	var pix []uint8
	var stride int
	switch p := picture.(type) {
	case *image.RGBA:
		pix, stride = p.Pix, p.Stride
	case *image.NRGBA:
		pix, stride = p.Pix, p.Stride
	default:
		rgba := image.NewRGBA(bounds)
		draw.Draw(rgba, bounds, picture, bounds.Min, draw.Src)
		pix, stride = rgba.Pix, rgba.Stride
	}
	// Any gaps between the rows go too, which saves packing them on the host.
	height, width := bounds.Dy(), bounds.Dx()
	bytes, err := elemwise.FromSlice(scope, pix[:(height-1)*stride+4*width])
	if err != nil {
		return nil, err
	}
	return bytes.AsStrided([]int{height, width, 3}, []int{stride, 4, 1}, 0), nil
}

// middleSquare and mirrored are views, so they copy nothing.
func middleSquare(pixels *elemwise.Array) *elemwise.Array {
	shape := pixels.Shape()
	size := min(shape[0], shape[1])
	top, left := (shape[0]-size)/2, (shape[1]-size)/2
	return pixels.Index(elemwise.Range(top, top+size), elemwise.Range(left, left+size))
}

func mirrored(pixels *elemwise.Array) *elemwise.Array { return pixels.Slice(":, ::-1") }
