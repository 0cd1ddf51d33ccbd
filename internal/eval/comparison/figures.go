package comparison

import (
	"cmp"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// locatingWeight keeps spans from outranking the labels that they locate: a label that only just crosses its threshold changes them all.
const locatingWeight = 0.05

// Figures are the counts of a comparison. Each version of an edited post counts as a post.
type Figures struct {
	Names [2]string
	Tasks []*Task
	// Unmatched names each side's tasks that the other lacks. They were not run.
	Unmatched [2][]string

	// Posts were scored by both sides. Changed are those that gained or lost a label or the flag.
	Posts, Changed   int64
	Skipped, Deleted int64
	// Failed counts the records that failed under both sides, and FailedAlone under just one.
	Failed      Failures
	FailedAlone [2]Failures

	FlagAbove [2]*float64
	Flagged   Count
	// Ranked counts the posts that have a priority, and PrioritySum adds those up.
	Ranked      int64
	PrioritySum [2]float64
}

// Failures keeps one reason, as an example.
type Failures struct {
	Records int64
	First   string
}

// Count says how many posts have a property under each side, and how many only under B or only under A.
type Count struct {
	Posts        [2]int64
	Gained, Lost int64
}

// Task holds the counts of one task.
type Task struct {
	Name string
	bundle.Spec
	Models [2]string
	// Posts are those that the task applies to. Of them, Changed gained or lost
	// a label, and Moved have the same labels on other spans.
	Posts, Changed, Moved int64
	Any                   Count
	Labels                []*Label
	// located is the task that Locates names, if that is compared too.
	located *Task
}

// Label holds the counts of a label that either side has.
type Label struct {
	Name  string
	Known [2]bool
	Count
}

func newTask(a, b *task.Task) *Task {
	t := &Task{Name: a.Name, Spec: a.Spec}
	ofA, ofB := a.Head().Labels, b.Head().Labels
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(ofA, ofB)))) {
		t.Labels = append(t.Labels, &Label{Name: name, Known: [2]bool{slices.Contains(ofA, name), slices.Contains(ofB, name)}})
	}
	return t
}

// add reports whether the sides differ.
func (c *Count) add(a, b bool) bool {
	if a {
		c.Posts[A]++
	}
	if b {
		c.Posts[B]++
	}
	if a && !b {
		c.Lost++
	}
	if b && !a {
		c.Gained++
	}
	return a != b
}

// count adds a post, fills in its Changes and size, and reports whether it differs at all.
func (f *Figures) count(p *Post) bool {
	f.Posts++
	if p.Ranked {
		f.Ranked++
		f.PrioritySum[A] += p.Priority[A]
		f.PrioritySum[B] += p.Priority[B]
	}
	changed, moved := f.Flagged.add(p.flagged[A], p.flagged[B]), false
	for _, t := range f.Tasks {
		taskChanged, taskMoved := t.count(p)
		changed, moved = changed || taskChanged, moved || taskMoved
	}
	if changed {
		f.Changed++
	}
	return changed || moved
}

func (t *Task) count(p *Post) (changed, moved bool) {
	a, applies := p.Answers[A][t.Name]
	if !applies {
		return false, false
	}
	b := p.Answers[B][t.Name]
	ofA, ofB := labelsOf(a), labelsOf(b)
	t.Posts++
	t.Any.add(len(ofA) > 0, len(ofB) > 0)
	for _, label := range t.Labels {
		if gained := slices.Contains(ofB, label.Name); label.add(slices.Contains(ofA, label.Name), gained) {
			changed = true
			p.note(Change{label.Name, gained})
		}
	}
	size, differs := distance(a, b)
	if t.Locates != "" {
		size *= locatingWeight
	}
	p.size += size
	if differs && t.Kind == bundle.OrdinalKind { // a filler may take a grade that another has already
		changed, p.regraded = true, true
	}
	if changed {
		t.Changed++
	} else if differs {
		t.Moved++
	}
	return changed, differs && !changed
}

func (f *Figures) countUncompared(results [2]record.Result) {
	switch a, b := results[A], results[B]; {
	case a.Outcome == record.Failed && b.Outcome == record.Failed:
		f.Failed.add(a)
	case a.Outcome == record.Failed:
		f.FailedAlone[A].add(a)
	case b.Outcome == record.Failed:
		f.FailedAlone[B].add(b)
	case a.Outcome == record.Deleted:
		f.Deleted++
	default:
		f.Skipped++
	}
}

func (f *Failures) add(result record.Result) {
	f.Records++
	f.First = cmp.Or(f.First, "id "+result.ID+": "+result.Reason)
}
