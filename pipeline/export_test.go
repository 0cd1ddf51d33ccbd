package pipeline

import "github.com/suasion/suasion/internal/task"

// BreakModel makes the task's model fail its probe, as a lost device would.
func (p *Pipeline) BreakModel(t *task.Task) { p.current().byTask[t].Members[0].Window = 600 }
