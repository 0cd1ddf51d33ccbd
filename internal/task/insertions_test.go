package task_test

import (
	"slices"
	"testing"

	"github.com/suasion/suasion/internal/task"
)

func edited(t *testing.T, previous, current string) *task.Post {
	t.Helper()
	post, err := task.NewPost(current, nil)
	if err == nil {
		err = post.AddEdit(previous)
	}
	if err != nil {
		t.Fatal(err)
	}
	return post
}

func TestMentionsAndLinksAreWordsOfAnEdit(t *testing.T) {
	for _, c := range []struct {
		previous, current string
		want              []string
	}{
		{"Ask @bob about it.", "Ask your mother about it.", nil},
		{"Ask about it.", "Ask @bob about it.", []string{"@bob"}},
		{"https://example.com", "Look here https://example.com", []string{"Look here"}},
		{"See for more.", "See the page example.com/x for more.", []string{"the page example.com/x"}},
	} {
		var got []string
		for _, bytes := range edited(t, c.previous, c.current).Inserted {
			got = append(got, c.current[bytes.Start:bytes.End])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q to %q: got %q, want %q", c.previous, c.current, got, c.want)
		}
	}
}

func TestAnEditKeepsTheContextThatAClarificationWould(t *testing.T) {
	got := edited(t, "Send to @bob 👉 today.", "Send the form to @bob 👉 today.").Fillings[0]
	post, err := task.NewPost("", &task.Clarification{Sentence: "Send ___ to @bob 👉 today.", Fillers: []string{"the form"}})
	if err != nil {
		t.Fatal(err)
	}
	if want := post.Fillings[0]; got.Passage.Normal != want.Passage.Normal || got.Words != want.Words {
		t.Errorf("got %v of %q, want %v of %q", got.Words, got.Passage.Normal, want.Words, want.Passage.Normal)
	}
}
