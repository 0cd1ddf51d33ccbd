package model

import "github.com/suasion/suasion/internal/model/batch"

// Packed says that the member's layers skip padding.
func (m *Member) Packed() bool { return m.sessions[0].Packed() }

// Computed is the number of tokens that the layers work on, when some sequences with that many tokens are padded to a shape.
func (m *Member) Computed(sequences, tokens int, padded batch.Shape) int {
	if m.Packed() {
		return tokens + padded.Sequences - sequences // a filler sequence has one
	}
	return padded.Sequences * min(padded.Width, m.Window)
}
