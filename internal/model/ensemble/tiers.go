package ensemble

import (
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
)

// Infer gives the output of each piece.
type Infer func(pieces []Piece) ([]model.Output, error)

// Run gives each screen, and then the ensemble, the sentence groups that reach it.
// It gives the outputs for Pool, with nil for a piece that did not run, and the route that the groups took.
func (e *Encoding) Run(infer Infer) ([]model.Output, bundle.Route, error) {
	outputs := make([]model.Output, len(e.Pieces))
	route, err := e.model.Bundle.Route(e.units, func(tier int, soFar bundle.Route) (bundle.ScreenScores, error) {
		screen := e.model.Screens[tier-1]
		if err := e.fill(outputs, infer, func(p Piece) bool { return p.Member == screen && !soFar.IsSettled(p.Unit) }); err != nil {
			return nil, err
		}
		scores := bundle.ScreenScores{}
		for _, task := range e.model.Bundle.MultiLabelTasks() {
			scores[task] = e.poolUnits(screen, task, outputs)
		}
		return scores, nil
	})
	if err == nil && !route.AllSettled() {
		err = e.fill(outputs, infer, func(p Piece) bool { return p.Member.Weight > 0 && !route.IsSettled(p.Unit) })
	}
	return outputs, route, err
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
