package batch

import "math/bits"

const (
	narrowestShape = 16
	// smallestShape, in tokens, is a batch that a GPU runs no slower than a smaller one.
	smallestShape = 512
)

// Shape is the size of a batch as it is computed, padding included.
type Shape struct{ Sequences, Width int }

// ForPacked gives the policy for graphs whose layers skip padding. A GPU then needs no filler
// sequences, and takes sequences of different widths in one batch.
func (p Policy) ForPacked() Policy {
	if p.FixedShapes {
		p.Packed, p.RunCost = true, smallestShape
	}
	return p
}

// Width is the least that a sequence is padded to. With FixedShapes, widths are 16, 24, 32, 48, 64 and so on.
func (p Policy) Width(tokens int) int {
	if !p.FixedShapes {
		return tokens
	}
	step := max(narrowestShape/2, 1<<bits.Len(uint(tokens))/4)
	return max(narrowestShape, (tokens+step-1)/step*step)
}

// Shape pads the number of sequences. With FixedShapes, it is a full batch, a half, a quarter and so on, unless Packed.
func (p Policy) Shape(sequences, width int) Shape {
	if !p.FixedShapes || p.Packed {
		return Shape{sequences, width}
	}
	padded := max(sequences, p.Capacity(width))
	for half := halve(padded); half >= sequences && half < padded && half*width >= smallestShape; half = halve(padded) {
		padded = half
	}
	return Shape{padded, width}
}

// Shapes lists, the largest first, all that a model with this window can meet. It is empty without FixedShapes.
// With Packed, a batch may also have any size between them.
func (p Policy) Shapes(window int) (shapes []Shape) {
	p.Packed = false
	for tokens := window; p.FixedShapes && tokens > 0; tokens-- {
		if width := p.Width(tokens); tokens == window || width == tokens {
			for sequences := p.Capacity(width); sequences > 0; sequences-- {
				if shape := p.Shape(sequences, width); shape.Sequences == sequences {
					shapes = append(shapes, shape)
				}
			}
		}
	}
	return shapes
}

// Capacity is the number of sequences in a full batch.
func (p Policy) Capacity(width int) int { return max(1, p.Tokens/width) }

func halve(sequences int) int { return (sequences + 1) / 2 }
