package extract_test

import (
	"fmt"
	"testing"

	"github.com/suasion/suasion/pipeline/internal/extract"
	"github.com/suasion/suasion/pipeline/record"
)

func roomy(shape extract.Shape) extract.Options {
	return extract.Options{Shape: shape, MaxRecordBytes: 1 << 20, MaxTextBytes: 1 << 18}
}

func fromKafka(value string) record.Record {
	return record.Record{Source: record.Source{Topic: "posts", Partition: 2, Offset: 41}, Key: []byte("author"), Value: []byte(value)}
}

func read(t *testing.T, options extract.Options, r record.Record) (extract.Post, error) {
	t.Helper()
	extractor, err := extract.NewExtractor(options)
	if err != nil {
		t.Fatal(err)
	}
	return extractor.Extract(t.Context(), r)
}

// summary gives what a record came to, in a line.
func summary(post extract.Post, err error) string {
	if err != nil {
		return "failed: " + err.Error()
	}
	line := map[extract.Kind]string{
		extract.New:             fmt.Sprintf("new %s %q", post.ID, post.Text),
		extract.Edited:          fmt.Sprintf("edited %s %q", post.ID, post.Text),
		extract.Deleted:         "deleted " + post.ID,
		extract.NotAPost:        "not a post",
		extract.Control:         "control frame",
		extract.AccountRemoved:  "removed " + post.ID,
		extract.AccountHidden:   "hidden " + post.ID,
		extract.AccountRestored: "restored " + post.ID,
	}[post.Kind]
	if post.Replaced != nil {
		line += fmt.Sprint(" replaces ", post.Replaced)
	}
	if post.Previous != nil {
		line += fmt.Sprintf(" was %q", *post.Previous)
	}
	if post.Languages != nil {
		line += fmt.Sprint(" ", post.Languages)
	}
	if post.Rebuilt {
		line += " rebuilt"
	}
	return line
}

func expect(t *testing.T, shape extract.Shape, cases map[string]string) {
	t.Helper()
	for value, want := range cases {
		if got := summary(read(t, roomy(shape), fromKafka(value))); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", value, got, want)
		}
	}
}
