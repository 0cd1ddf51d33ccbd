package dataset_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/eval/dataset"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/task"
)

func read(name string, files map[string]string) (dataset.Splits, error) {
	dir := fstest.MapFS{}
	for path, content := range files {
		dir[path] = &fstest.MapFile{Data: []byte(content)}
	}
	return dataset.Readers[name](dir)
}

func expect(t *testing.T, name string, files map[string]string, want dataset.Splits) {
	t.Helper()
	got, err := read(name, files)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v %s", err, diff)
	}
}

func TestMemesGiveDevAndEveryFifthToValidation(t *testing.T) {
	var entries []string
	plain := make([]*example.Example, 6)
	for i := range plain {
		entries = append(entries, fmt.Sprintf(`{"id": "t%d", "text": "Hello", "labels": []}`, i))
		plain[i] = &example.Example{ID: fmt.Sprint("t", i), Text: "Hello", Labels: []string{}, Spans: []example.Span{}}
	}
	training := "[" + strings.Join(entries, ",") + "]"
	dev := &example.Example{ID: "d", Text: "Really?", Labels: []string{"Doubt"}, Spans: []example.Span{{Label: "Doubt", End: 6}}}
	expect(t, "semeval2021", map[string]string{
		"training_set_task1.txt": training,
		"training_set_task2.txt": training,
		"dev_set_task1.txt":      `[{"id": "d", "text": "Really?", "labels": ["Doubt"]}]`,
		"dev_set_task2.txt":      `[{"id": "d", "text": "Really?", "labels": [{"start": 0, "end": 6, "technique": "Doubt"}]}]`,
	}, dataset.Splits{"memes.train": plain[1:5], "memes.validation": {plain[0], plain[5], dev}})
}

func TestPTCSpansAreCutAtLinesAndMergedClassesAreUnknown(t *testing.T) {
	absent := []string{"Glittering generalities (Virtue)", "Obfuscation, Intentional vagueness, Confusion", "Smears"}
	const label = "Name calling/Labeling"
	expect(t, "ptc", map[string]string{
		"dev-articles/article7.txt": "Café fools\n\nall agree\nIt rained.",
		"dev-task-flc-tc.labels":    "7\tName_Calling,Labeling\t5\t15\n7\tBandwagon,Reductio_ad_hitlerum\t12\t21\n",
	}, dataset.Splits{"news.dev": {{ID: "7:4", Text: "It rained.", Labels: []string{}, Spans: []example.Span{}}}, "ptc.dev": {
		{ID: "7:1", Text: "Café fools", Labels: []string{label}, Spans: []example.Span{{Label: label, Start: 5, End: 10}}, Unknown: absent},
		{ID: "7:3", Text: "all agree", Labels: []string{label}, Spans: []example.Span{{Label: label, End: 3}}, Unknown: append(absent, "Bandwagon", "Reductio ad hitlerum")},
		{ID: "7:4", Text: "It rained.", Labels: []string{}, Spans: []example.Span{}, Unknown: absent},
	}})
}

const claireHeader = "Id\tResolved pattern\tArticle title\tSection header\tPrevious context\tSentence\tFollow-up context\t" +
	"Filler1\tFiller2\tFiller3\tFiller4\tFiller5"

func TestClaireKeepsLoneQuotesAndDropsPadding(t *testing.T) {
	low := example.Grade{Label: "IMPLAUSIBLE", Score: 1.5}
	expect(t, "claire", map[string]string{
		"dev_data.tsv":   claireHeader + "\r\n0\tFUSED HEAD\tTitle\t Part \t\"Open\t2. Cut ______. \t\ta\tb\tc\td\te\r\n",
		"dev_labels.tsv": "0_1\tIMPLAUSIBLE\n0_2\tPLAUSIBLE\n0_3\tIMPLAUSIBLE\n0_4\tIMPLAUSIBLE\n0_5\tIMPLAUSIBLE\n",
		"dev_scores.tsv": "0_1\t1.5\n0_2\t5\n0_3\t1.5\n0_4\t1.5\n0_5\t1.5\n",
	}, dataset.Splits{
		"claire.dev": {{
			ID: "0",
			Clarification: &task.Clarification{
				Pattern: "FUSED HEAD", Title: "Title", Section: "Part", Before: `"Open`, Sentence: "2. Cut ______.", Fillers: strings.Fields("a b c d e"),
			},
			Grades: []example.Grade{low, {Label: "PLAUSIBLE", Score: 5}, low, low, low},
		}},
		"plain.dev": {{ID: "0", Text: "Cut b.", Labels: []string{}, Spans: []example.Span{}}},
	})
}

func TestFeedbackReadsKagglesOwnFile(t *testing.T) {
	expect(t, "feedback2021", map[string]string{
		"train/A.txt": "I\u00a0agree.",
		"train/B.txt": "No.",
		"train.csv": "id,discourse_id,discourse_start,discourse_end,discourse_text,discourse_type\n" +
			"A,1.6e12,2.0,11.0,\"agree,\nmostly\",Position\nB,2,0,3,No.,Claim\n",
	}, dataset.Splits{
		"essays.dev":   {{ID: "A", Text: "I\u00a0agree.", Discourse: []example.Span{{Label: "Position", Start: 2, End: 8}}}},
		"essays.train": {{ID: "B", Text: "No.", Discourse: []example.Span{{Label: "Claim", End: 3}}}},
	})
}

func TestTheWrongFolderSaysWhatWasSought(t *testing.T) {
	for name := range dataset.Readers {
		if _, err := read(name, nil); err == nil || !strings.Contains(err.Error(), "there is no train") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
