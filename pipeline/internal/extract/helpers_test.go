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
	switch {
	case err != nil:
		return "failed: " + err.Error()
	case post.Kind == extract.NotAPost:
		return "not a post"
	case post.Kind == extract.Deleted:
		return "deleted " + post.ID
	}
	line := fmt.Sprintf("%s %s %q", map[extract.Kind]string{extract.New: "new", extract.Edited: "edited"}[post.Kind], post.ID, post.Text)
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
