package ensemble

import (
	"slices"

	"github.com/suasion/suasion/internal/model"
)

// Infer gives the output of each piece.
type Infer func(pieces []Piece) ([]model.Output, error)

// Run takes each sentence group through the screens until one settles it, and the rest through the ensemble.
// It gives the outputs for Pool, with nil for a piece that did not run, and the last tier that was needed.
// The ensemble's tier follows the screens'.
func (e *Encoding) Run(infer Infer) (outputs []model.Output, tier int, err error) {
	outputs, settled := make([]model.Output, len(e.Pieces)), make([]bool, e.units)
	for _, screen := range e.model.Screens {
		if screen.Cut == 0 {
			continue
		}
		if err := e.fill(outputs, infer, func(p Piece) bool { return p.Member == screen && !settled[p.Unit] }); err != nil {
			return nil, 0, err
		}
		scores := map[string][][]float32{}
		for _, task := range e.model.Bundle.MultiLabelTasks() {
			scores[task] = e.poolUnits(screen, task, outputs)
		}
		for unit := range settled {
			settled[unit] = settled[unit] || e.model.Bundle.Settles(&screen.Member, func(task string) []float32 { return scores[task][unit] })
		}
		if !slices.Contains(settled, false) {
			return outputs, screen.Tier, nil
		}
	}
	err = e.fill(outputs, infer, func(p Piece) bool { return p.Member.Weight > 0 && !settled[p.Unit] })
	return outputs, len(e.model.Screens) + 1, err
}

// fill runs the wanted pieces that have no output yet. A screen that is also in the ensemble thus runs once.
func (e *Encoding) fill(outputs []model.Output, infer Infer, wanted func(Piece) bool) error {
	var pieces []Piece
	var places []int
	for p, piece := range e.Pieces {
		if outputs[p] == nil && wanted(piece) {
			pieces, places = append(pieces, piece), append(places, p)
		}
	}
	found, err := infer(pieces)
	for i, output := range found {
		outputs[places[i]] = output
	}
	return err
}
