package comparison

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func at(partition int, second int64) record.Record {
	return record.Record{Source: record.Source{Topic: "posts", Partition: partition, Offset: second, Timestamp: time.Unix(second, 0)}}
}

// see does what Comparison.add does. A size of 0 is a record that is not offered.
func see(s *shortlist, r record.Result, size float64) {
	s.withdraw(r)
	if size > 0 {
		s.offer(&Post{ID: r.ID, Text: r.Text, author: r.Author, source: r.Record.Source, isEdit: isEdit(r), size: size})
	}
}

func listed(s *shortlist) (texts []string) {
	for _, list := range s.lists() {
		for _, p := range list.Posts {
			texts = append(texts, p.Text)
		}
	}
	return texts
}

func TestAWithdrawnPostIsNotListedWhicheverPartitionIsReadFirst(t *testing.T) {
	post := record.Result{Record: at(0, 1), ID: "p", Author: "ann", Text: "old", Outcome: record.Scored}
	other := record.Result{Record: at(0, 2), ID: "q", Author: "bo", Text: "stands", Outcome: record.Scored}
	tombstone := []record.Message{{Task: record.SkippedList}}
	for name, c := range map[string]struct {
		later record.Result
		size  float64
		want  []string
	}{
		"deleted":               {record.Result{ID: "p", Outcome: record.Deleted, Cause: record.NullValue}, 0, []string{"stands"}},
		"account removed":       {record.Result{Author: "ann", Outcome: record.Deleted, Cause: record.AccountRemoved}, 0, []string{"stands"}},
		"account hidden":        {record.Result{Author: "ann", Outcome: record.Skipped, Cause: record.AccountHidden}, 0, []string{"stands"}},
		"edited, to a new id":   {record.Result{ID: "p2", Replaced: []string{"p"}, Outcome: record.Scored}, 0, []string{"stands"}},
		"edited, no change":     {record.Result{ID: "p", Outcome: record.Scored, Messages: tombstone}, 0, []string{"stands"}},
		"edited, with a change": {record.Result{ID: "p", Text: "new", Outcome: record.Scored, Messages: tombstone}, 2, []string{"new", "stands"}},
		"liked":                 {record.Result{ID: "p", Outcome: record.Skipped, Cause: record.NotAPost}, 0, []string{"old", "stands"}},
	} {
		c.later.Record = at(1, 3)
		for _, laterFirst := range []bool{false, true} {
			s := newShortlist()
			if laterFirst {
				see(s, c.later, c.size)
			}
			see(s, post, 3)
			see(s, other, 1)
			if !laterFirst {
				see(s, c.later, c.size)
			}
			if diff := cmp.Diff(c.want, listed(s)); diff != "" {
				t.Errorf("%s, read first: %v: %s", name, laterFirst, diff)
			}
		}
	}
}

func TestAListStaysBoundedAndRefillsAfterDeletions(t *testing.T) {
	const posts, deleted = 3 * keptLength, 2 * listLength
	s := newShortlist()
	for i := range 2 * posts { // the second round has copies of the texts
		size := i*7%posts + 1
		see(s, record.Result{Record: at(0, int64(i)), ID: fmt.Sprint(i/posts, "/", size), Text: fmt.Sprint(size), Outcome: record.Scored}, float64(size))
	}
	if len(s.kept[others]) != keptLength {
		t.Errorf("%d posts are kept", len(s.kept[others]))
	}
	for i := range deleted {
		see(s, record.Result{ID: fmt.Sprint("0/", posts-i), Outcome: record.Deleted}, 0)
	}
	var want []string
	for i := range listLength {
		want = append(want, fmt.Sprint(posts-deleted-i))
	}
	if diff := cmp.Diff(want, listed(s)); diff != "" {
		t.Error(diff)
	}
}

func TestDistanceFollowsTheKindOfAnswer(t *testing.T) {
	labels := func(x float64, given ...string) pipeline.Answer {
		return pipeline.Answer{Labels: given, Scores: map[string]float64{"x": x}}
	}
	span := func(label string, start, end int) pipeline.Answer {
		return pipeline.Answer{Spans: []pipeline.Span{{Label: label, Start: start, End: end}}}
	}
	low, high := pipeline.Grade{Label: "low", Score: 1}, pipeline.Grade{Label: "high", Score: 4}
	fillers := func(x, y pipeline.Grade) pipeline.Answer {
		return pipeline.Answer{Fillers: []pipeline.Filler{{Grade: x}, {Grade: y}}}
	}
	for name, c := range map[string]struct {
		a, b pipeline.Answer
		want float64
	}{
		"a score alone":   {labels(0.6, "x"), labels(0.9, "x"), 0},
		"a label":         {labels(0.25), labels(0.75, "x"), 0.5},
		"the same span":   {span("x", 0, 4), span("x", 0, 4), 0},
		"half a span":     {span("x", 0, 4), span("x", 2, 6), 0.5},
		"a span's label":  {span("x", 0, 4), span("y", 0, 4), 1},
		"a grade":         {pipeline.Answer{Grade: low}, pipeline.Answer{Grade: high}, 0.75},
		"swapped fillers": {fillers(low, high), fillers(high, low), 1.5},
	} {
		if size, differs := distance(c.a, c.b); size != c.want || differs != (c.want > 0) {
			t.Errorf("%s: got %v, %v", name, size, differs)
		}
	}
}

func TestSwappedGradesAreAChangeAndAMovedSpanIsNot(t *testing.T) {
	low, high := pipeline.Filler{Grade: pipeline.Grade{Label: "low"}}, pipeline.Filler{Grade: pipeline.Grade{Label: "high"}}
	grades, spans := &Task{Name: "g", Spec: bundle.Spec{Kind: bundle.OrdinalKind}}, &Task{Name: "s", Spec: bundle.Spec{Kind: bundle.SpansKind}}
	f := Figures{Tasks: []*Task{grades, spans}}
	for _, answers := range [][2]map[string]pipeline.Answer{
		{{"g": {Fillers: []pipeline.Filler{low, high}}}, {"g": {Fillers: []pipeline.Filler{high, low}}}},
		{{"s": {Spans: []pipeline.Span{{End: 4}}}}, {"s": {Spans: []pipeline.Span{{End: 6}}}}},
	} {
		if !f.count(&Post{Answers: answers}) {
			t.Errorf("%v would not be listed", answers)
		}
	}
	if f.Changed != 1 || grades.Changed != 1 || spans.Changed != 0 || spans.Moved != 1 {
		t.Errorf("got %d changed, %+v and %+v", f.Changed, grades, spans)
	}
}
