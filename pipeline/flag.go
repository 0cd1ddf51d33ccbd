package pipeline

import (
	"errors"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// Outputs lists what a message's Task can be, besides record.SkippedList: the
// tasks' names, and then record.Flagged if Options.FlagAbove is set.
func (p *Pipeline) Outputs() []string { return p.outputs(p.engine.Tasks()) }

func (s stages) outputs(tasks task.Set) []string {
	if s.flagAbove == nil {
		return tasks.Names()
	}
	return append(tasks.Names(), record.Flagged)
}

func (s stages) checkCanFlag(tasks task.Set) error {
	if s.flagAbove != nil && !slices.ContainsFunc(tasks, func(t *task.Task) bool { return t.Kind == bundle.MultiLabelKind }) {
		return errors.New("setting flag_above needs a task that gives a priority, such as techniques: run one, or set flag_above to off")
	}
	return nil
}

// addFlag follows the tasks' messages. replaces says that the record is an edit or a deletion.
func (s stages) addFlag(result *record.Result, replaces bool) error {
	flagged := s.flagAbove != nil && result.Priority != nil && *result.Priority >= *s.flagAbove
	if result.Priority != nil {
		s.observer.Ranked(*result.Priority, flagged)
	}
	if flagged {
		value, err := Combined(*result)
		result.Messages = append(result.Messages, record.Message{Task: record.Flagged, Value: value})
		return err
	}
	if s.flagAbove != nil && replaces {
		result.Messages = append(result.Messages, record.Message{Task: record.Flagged})
	}
	return nil
}
