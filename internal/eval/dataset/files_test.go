package dataset_test

import (
	"maps"
	"strings"
	"testing"
)

var published = map[string]map[string]string{
	"ptc": {
		"dev-articles/article7.txt": "Hello\n\nVile fools\n",
		"dev-task-flc-tc.labels":    "7\tLoaded_Language\t7\t11\n",
	},
	"feedback2021": {
		"train/A.txt": "I agree.\n\nIt is so.",
		"train.csv":   "id,discourse_start,discourse_end,discourse_type\nA,10,19,Claim\n",
	},
	"claire": {
		"dev_data.tsv":   claireHeader + "\n0\tFUSED HEAD\tTitle\tPart\tSay \"hi\".\tCut ______.\tRest.\ta\tb\tc\td\te\n",
		"dev_labels.tsv": "0_1\tNEUTRAL\n0_2\tNEUTRAL\n0_3\tNEUTRAL\n0_4\tNEUTRAL\n0_5\tNEUTRAL\n",
		"dev_scores.tsv": "0_1\t2.5\n0_2\t3\n0_3\t3\n0_4\t3\n0_5\t3\n",
	},
	"semeval2021": {
		"dev_set_task1.txt": `[{"id": "1", "text": "Vile fools", "labels": ["Smears"]}]`,
		"dev_set_task2.txt": `[{"id": "1", "text": "Vile fools", "labels": [{"start": 5, "end": 10, "technique": "Smears"}]}]`,
	},
}

// changed replaces strings in every file of a data set.
func changed(name string, oldNew ...string) map[string]string {
	files := maps.Clone(published[name])
	for path, content := range files {
		files[path] = strings.NewReplacer(oldNew...).Replace(content)
	}
	return files
}

func TestDataSetsSavedAgainGiveTheSameExamples(t *testing.T) {
	for name, changes := range map[string][][]string{
		"ptc":          {{"\n", "\r\n"}, {"\t11\n", "\t11.0\t\n"}, {"7\tLoaded_Language\t7\t11", "\"7\"\t\"Loaded_Language\"\t\"7\"\t\"11\""}},
		"feedback2021": {{"\n", "\r\n"}, {",", ";"}, {"id,", "Essays\n\nid,"}},
		"claire":       {{"\n", "\r"}, {`Say "hi".`, `"Say ""hi""."`}, {"Filler1\tFiller2", "Filler2\tFiller1", "\ta\tb", "\tb\ta"}, {"NEUTRAL", "Neutral"}},
		"semeval2021":  {{`"1"`, "1", ": 5", ": 5.0"}},
	} {
		want, err := read(name, published[name])
		if err != nil || len(want) == 0 {
			t.Fatalf("%s: %v", name, err)
		}
		for _, change := range changes {
			expect(t, name, changed(name, change...), want)
		}
	}
}

func TestADamagedDataSetIsRefusedWithItsCause(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"ptc", "7\tLoaded", "8\tLoaded", `labels the article "8", which is not in dev-articles`},
		{"ptc", "7\tLoaded_Language\t7\t11\n", "", "dev-task-flc-tc.labels is empty"},
		{"feedback2021", "A,10", "A,NaN", `train.csv: line 2: the offsets "NaN" and "19" must be whole numbers`},
		{"feedback2021", "10,19", "30,39", "the span starts at 30, and the essay has 19 characters"},
		{"claire", "2.5", "NaN", `dev_scores.tsv:1: the second field is "NaN"`},
		{"claire", "\tSentence", "\tPhrase", `has no column "Sentence"`},
		{"semeval2021", ": 5", ": null", `the offsets "" and "10"`},
		{"semeval2021", `"Vile fools"`, "null", `dev_set_task1.txt: line 1: it has no "text"`},
	} {
		if _, err := read(c.name, changed(c.name, c.old, c.new)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: got %v", c.name, c.new, err)
		}
	}
}

func TestTextsThatHaveMovedUnderTheirOffsetsAreRefused(t *testing.T) {
	const text = "Hello\n\nVile fools everywhere\n"
	for name, files := range map[string]map[string]string{
		"ptc":          {"dev-articles/article7.txt": text, "dev-task-flc-tc.labels": "7\tDoubt\t12\t17\n7\tSlogans\t12\t28\n7\tRepetition\t12\t17\n"},
		"feedback2021": {"train/A.txt": text, "train.csv": "id,discourse_start,discourse_end,discourse_type\nA,7,11,Claim\nA,12,17,Claim\nA,18,28,Claim\n"},
	} {
		if _, err := read(name, files); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for path, content := range files {
			if content == text {
				files[path] = strings.Replace(text, "Hello\n", "Hel\n", 1)
			}
		}
		if _, err := read(name, files); err == nil || !strings.Contains(err.Error(), "3 of 3 spans start inside a word") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
