package comparison

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/model/bundle"
)

var letters = [2]string{"A", "B"}

// Fact is one line of the summary. The terminal and the page have the same facts and rows.
type Fact struct{ Name, Text string }

// Row is one line of a task's table.
type Row struct {
	Label        string
	Rates        [2]string
	Gained, Lost int64
}

// Facts puts the overall figures into words.
func (f Figures) Facts() []Fact {
	var facts []Fact
	say := func(name, format string, args ...any) {
		facts = append(facts, Fact{name, fmt.Sprintf(format, args...)})
	}
	for i, name := range f.Names {
		say(letters[i], "%s", name)
	}
	for i, names := range f.Unmatched {
		if len(names) > 0 {
			say("not run", "%s of %s, with no match in %s", strings.Join(names, ", "), letters[i], letters[1-i])
		}
	}
	say("posts", "%d compared; other records: %d skipped, %d deleted", f.Posts, f.Skipped, f.Deleted)
	for i, failed := range []Failures{f.FailedAlone[A], f.FailedAlone[B], f.Failed} {
		if failed.Records > 0 {
			say("failed", "%d under %s, such as %s", failed.Records, []string{"A alone", "B alone", "both"}[i], failed.First)
		}
	}
	if f.Posts == 0 {
		return facts
	}
	say("changed", "%s", share(f.Changed, f.Posts))
	if f.Ranked > 0 {
		say("priority", "mean %.3f under A, %.3f under B", f.PrioritySum[A]/float64(f.Ranked), f.PrioritySum[B]/float64(f.Ranked))
	}
	if f.FlagAbove == [2]*float64{} {
		return facts
	}
	var flagged [2]string
	for i, least := range f.FlagAbove {
		if flagged[i] = "none under " + letters[i]; least != nil {
			flagged[i] = fmt.Sprintf("%s under %s at %v", share(f.Flagged.Posts[i], f.Posts), letters[i], *least)
		}
	}
	say("flagged", "%s, %s: %d enter, %d leave", flagged[A], flagged[B], f.Flagged.Gained, f.Flagged.Lost)
	return facts
}

// Summary says how many of the task's posts changed.
func (t *Task) Summary() string {
	if t.Posts == 0 {
		return "applies to none of the posts"
	}
	summary := fmt.Sprintf("of %d posts, %s changed labels", t.Posts, share(t.Changed, t.Posts))
	if t.Kind == bundle.SpansKind {
		summary += fmt.Sprintf(", and %s have the same labels in other places", share(t.Moved, t.Posts))
	}
	if t.repeatsLocated() {
		summary += "; the label rates are those of " + t.Locates
	}
	return summary
}

// repeatsLocated is usual for spans, since nearly every label that is given gets one.
func (t *Task) repeatsLocated() bool {
	return t.located != nil && slices.Equal(t.rows(), t.located.rows())
}

// Rows lists the most changed labels first. It leaves out a label that both sides know and neither gave.
func (t *Task) Rows() []Row {
	if t.Posts == 0 || t.repeatsLocated() {
		return nil
	}
	return t.rows()
}

func (t *Task) rows() (rows []Row) {
	labels := slices.Clone(t.Labels)
	slices.SortStableFunc(labels, func(x, y *Label) int { return cmp.Compare(y.Gained+y.Lost, x.Gained+x.Lost) })
	both := [2]bool{true, true}
	if t.Kind != bundle.OrdinalKind { // which always gives one
		labels = slices.Insert(labels, 0, &Label{"any label", both, t.Any})
	}
	for i, label := range labels {
		if i > 0 && label.Known == both && label.Posts == [2]int64{} {
			continue
		}
		row := Row{Label: label.Name, Rates: [2]string{"-", "-"}, Gained: label.Gained, Lost: label.Lost}
		for side, known := range label.Known {
			if known {
				row.Rates[side] = percent(label.Posts[side], t.Posts)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Summary gives the priorities, and the labels that B adds and takes away.
func (p *Post) Summary() string {
	var parts []string
	if p.Ranked {
		parts = append(parts, fmt.Sprintf("priority %.3f to %.3f", p.Priority[A], p.Priority[B]))
	}
	for _, change := range p.Changes {
		parts = append(parts, change.String())
	}
	if len(p.Changes) == 0 && p.regraded {
		parts = append(parts, "other grades")
	} else if len(p.Changes) == 0 {
		parts = append(parts, "the same labels")
	}
	return strings.Join(parts, "; ")
}

func (c Change) String() string {
	if c.Gained {
		return "+" + c.Label
	}
	return "-" + c.Label
}

func share(part, whole int64) string { return fmt.Sprintf("%d (%s)", part, percent(part, whole)) }

func percent(part, whole int64) string {
	return fmt.Sprintf("%.2f%%", 100*float64(part)/float64(whole))
}
