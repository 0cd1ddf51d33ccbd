package pipeline

import (
	"time"

	"github.com/suasion/suasion/record"
)

// Stage names a step that an Observer is told the time of.
type Stage string

// The stages, in the order in which a record meets them. Queue is timed for
// each row, Infer for each batch, and the others for each record.
const (
	Extract   Stage = "extract"
	Normalise Stage = "normalise"
	Language  Stage = "language"
	Tokenise  Stage = "tokenise"
	Queue     Stage = "queue"
	Infer     Stage = "infer"
	Decode    Stage = "decode"
)

// Observer is told what the pipeline does, from many goroutines. It must not block.
type Observer interface {
	Spent(stage Stage, since time.Time)
	// Batch gives the rows of a batch, their own tokens, and the tokens computed with padding.
	Batch(rows, tokens, computed int)
	Labelled(task string, labels []string)
	Ended(outcome record.Outcome, cause record.Cause)
}

type unobserved struct{}

func (unobserved) Spent(Stage, time.Time)             {}
func (unobserved) Batch(int, int, int)                {}
func (unobserved) Labelled(string, []string)          {}
func (unobserved) Ended(record.Outcome, record.Cause) {}
