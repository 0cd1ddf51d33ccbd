package display

import (
	"fmt"
	"strings"

	"github.com/suasion/suasion/internal/eval/comparison"
)

// postsByList keeps the figures on the screen. The report has more.
const postsByList = 3

// Figures gives a comparison's facts, and a table for each task.
func Figures(facts []comparison.Fact, tasks []*comparison.Task) string {
	var out strings.Builder
	for _, fact := range facts {
		fmt.Fprintf(&out, "%-10s%s\n", fact.Name, Safe(fact.Text))
	}
	for _, t := range tasks {
		fmt.Fprintf(&out, "\n%s: %s to %s\n%s\n", t.Name, Safe(t.Models[comparison.A]), Safe(t.Models[comparison.B]), t.Summary())
		// Labels come last, since some are wider than all the figures.
		const columns = "%9s%9s%9v%9v  %s\n"
		for i, row := range t.Rows() {
			if i == 0 {
				fmt.Fprintf(&out, columns, "A", "B", "gained", "lost", "label")
			}
			fmt.Fprintf(&out, columns, row.Rates[comparison.A], row.Rates[comparison.B], row.Gained, row.Lost, Safe(row.Label))
		}
	}
	return out.String()
}

// Changes gives the first few posts of each list.
func Changes(lists []comparison.List) string {
	var out strings.Builder
	for _, list := range lists {
		fmt.Fprintf(&out, "\n%s\n", list.Title)
		for _, post := range list.Posts[:min(len(list.Posts), postsByList)] {
			fmt.Fprintf(&out, "  %s: %s\n    %s\n", Safe(post.ID), Excerpt(post.Text), Safe(post.Summary()))
		}
	}
	return out.String()
}
