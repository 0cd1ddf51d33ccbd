package batch

import "math/bits"

const (
	narrowestBucket = 16
	// smallestBucket, in tokens, is a batch that a GPU runs no slower than a smaller one.
	smallestBucket = 512
)

// Shape is the size of a batch as it is computed, padding included.
type Shape struct{ Rows, Width int }

// Width is the least that a row is padded to. Buckets are 16, 24, 32, 48, 64 and so on.
func (p Policy) Width(tokens int) int {
	if !p.Buckets {
		return tokens
	}
	step := max(narrowestBucket/2, 1<<bits.Len(uint(tokens))/4)
	return max(narrowestBucket, (tokens+step-1)/step*step)
}

// Shape pads the number of rows. Buckets are a full batch, a half, a quarter and so on.
func (p Policy) Shape(rows, width int) Shape {
	if !p.Buckets {
		return Shape{rows, width}
	}
	padded := max(rows, p.capacity(width))
	for half := halve(padded); half >= rows && half < padded && half*width >= smallestBucket; half = halve(padded) {
		padded = half
	}
	return Shape{padded, width}
}

// Shapes lists, the largest first, all that a model with this window can meet. It is empty without Buckets.
func (p Policy) Shapes(window int) (shapes []Shape) {
	for tokens := window; p.Buckets && tokens > 0; tokens-- {
		if width := p.Width(tokens); tokens == window || width == tokens {
			for rows := p.capacity(width); rows > 0; rows-- {
				if shape := p.Shape(rows, width); shape.Rows == rows {
					shapes = append(shapes, shape)
				}
			}
		}
	}
	return shapes
}

func (p Policy) capacity(width int) int { return max(1, p.Tokens/width) }

func halve(rows int) int { return (rows + 1) / 2 }
