package pipeline

import (
	"time"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/pipeline/record"
)

// Stage names a step that an Observer is told the time of.
type Stage string

// The stages, in the order in which a record meets them. Queue is timed for
// each sequence, Infer for each batch, and the others for each record.
const (
	Extract   Stage = "extract"
	Normalise Stage = "normalise"
	Language  Stage = "language"
	Tokenise  Stage = inference.Tokenise
	Queue     Stage = inference.Queue
	Infer     Stage = inference.Infer
	Decode    Stage = "decode"
)

// Stages lists them all.
func Stages() []Stage { return []Stage{Extract, Normalise, Language, Tokenise, Queue, Infer, Decode} }

// Observer is told what the pipeline does, from many goroutines. It must not block.
type Observer interface {
	Spent(stage Stage, since time.Time)
	// Batch gives the sequences of a batch, their own tokens, and the tokens computed with padding.
	Batch(sequences, tokens, computed int)
	// OutOfMemory says that a batch did not fit, and that later ones will be smaller.
	OutOfMemory()
	// Settled gives the last tier that a text needed in a multi-label task's bundle, if that has screens. They
	// count from 1, and the ensemble follows them.
	Settled(task string, tier int)
	// Cached says that a post got the answers of an earlier one with the same text.
	Cached()
	Labelled(task string, labels []string)
	// Ranked gives the priority of each post that has one, and says whether it reached Options.FlagAbove.
	Ranked(priority float64, flagged bool)
	Ended(outcome record.Outcome, cause record.Cause)
}

// Unobserved is the Observer that notes nothing.
type Unobserved struct{}

// Spent implements Observer.
func (Unobserved) Spent(Stage, time.Time) {}

// Batch implements Observer.
func (Unobserved) Batch(int, int, int) {}

// OutOfMemory implements Observer.
func (Unobserved) OutOfMemory() {}

// Settled implements Observer.
func (Unobserved) Settled(string, int) {}

// Cached implements Observer.
func (Unobserved) Cached() {}

// Labelled implements Observer.
func (Unobserved) Labelled(string, []string) {}

// Ranked implements Observer.
func (Unobserved) Ranked(float64, bool) {}

// Ended implements Observer.
func (Unobserved) Ended(record.Outcome, record.Cause) {}

type engineObserver struct{ Observer }

func (o engineObserver) Spent(stage string, since time.Time) { o.Observer.Spent(Stage(stage), since) }
