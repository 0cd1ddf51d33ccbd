package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/text"
)

// ptcTechniques gives the SemEval-2021 techniques that each PTC class stands for.
var ptcTechniques = map[string][]string{
	"Appeal_to_Authority":            {"Appeal to authority"},
	"Appeal_to_fear-prejudice":       {"Appeal to fear/prejudice"},
	"Bandwagon,Reductio_ad_hitlerum": {"Bandwagon", "Reductio ad hitlerum"},
	"Black-and-White_Fallacy":        {"Black-and-white Fallacy/Dictatorship"},
	"Causal_Oversimplification":      {"Causal Oversimplification"},
	"Doubt":                          {"Doubt"},
	"Exaggeration,Minimisation":      {"Exaggeration/Minimisation"},
	"Flag-Waving":                    {"Flag-waving"},
	"Loaded_Language":                {"Loaded Language"},
	"Name_Calling,Labeling":          {"Name calling/Labeling"},
	"Repetition":                     {"Repetition"},
	"Slogans":                        {"Slogans"},
	"Thought-terminating_Cliches":    {"Thought-terminating cliché"},
	"Whataboutism,Straw_Men,Red_Herring": {
		"Whataboutism",
		"Misrepresentation of Someone's Position (Straw Man)",
		"Presenting Irrelevant Data (Red Herring)",
	},
}

var notInPTC = []string{"Glittering generalities (Virtue)", "Obfuscation, Intentional vagueness, Confusion", "Smears"}

// readPTC reads the news articles of SemEval-2020 Task 11, one example a line of
// text. It also gives the lines with no span as "news", presumed free even of the
// techniques that PTC does not mark, or a model sees smears in any report of politics.
func readPTC(dir fs.FS) (Splits, error) {
	splits := Splits{}
	locate := func(split string) string { return split + "-task-flc-tc.labels" }
	err := eachSplit(dir, locate, func(split, file string) error {
		spans, err := readPTCSpans(dir, file)
		if err != nil {
			return err
		}
		articles, err := fs.Glob(dir, split+"-articles/article*.txt")
		if err != nil || len(articles) == 0 {
			return errors.Join(err, fmt.Errorf("there are no articles in %s-articles", split))
		}
		for _, article := range articles {
			content, err := readText(dir, article)
			if err != nil {
				return err
			}
			id := strings.TrimSuffix(strings.TrimPrefix(path.Base(article), "article"), ".txt")
			for _, e := range ptcSentences(id, content, spans[id]) {
				splits["ptc."+split] = append(splits["ptc."+split], e)
				if len(e.Spans) == 0 && len(e.Unknown) == len(notInPTC) {
					plain := *e
					plain.Unknown = nil
					splits["news."+split] = append(splits["news."+split], &plain)
				}
			}
			delete(spans, id)
		}
		// Their lines would otherwise pass for free of techniques.
		if len(spans) > 0 {
			return fmt.Errorf("%s labels the article %q, which is not in %s-articles", file, slices.Min(slices.Collect(maps.Keys(spans))), split)
		}
		if err := checkAlignment(splits["ptc."+split]); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	})
	return splits, err
}

func readPTCSpans(dir fs.FS, file string) (map[string][]example.Span, error) {
	spans := map[string][]example.Span{}
	err := eachRow(dir, file, 4, func(fields []string) error {
		if ptcTechniques[fields[1]] == nil {
			return fmt.Errorf("unknown technique %q", fields[1])
		}
		start, end, err := parseOffsets(fields[2], fields[3])
		spans[fields[0]] = append(spans[fields[0]], example.Span{Label: fields[1], Start: start, End: end})
		return err
	})
	return spans, err
}

// ptcSentences cuts spans at line ends. Where a merged class occurs, its
// techniques are unknown; where it does not, they are all absent.
func ptcSentences(id, article string, spans []example.Span) []*example.Example {
	var examples []*example.Example
	start := 0
	for number, line := range strings.Split(article, "\n") {
		end := start + utf8.RuneCountInString(line)
		e := &example.Example{ID: fmt.Sprintf("%s:%d", id, number+1), Text: line, Spans: []example.Span{}, Unknown: slices.Clone(notInPTC)}
		for _, span := range spans {
			inside := example.Span{Start: max(span.Start, start) - start, End: min(span.End, end) - start}
			switch techniques := ptcTechniques[span.Label]; {
			case inside.Start >= inside.End:
			case len(techniques) > 1:
				e.Unknown = append(e.Unknown, techniques...)
			default:
				inside.Label = techniques[0]
				e.Spans = append(e.Spans, inside)
			}
		}
		e.Labels = example.LabelsOf(e.Spans)
		if len(text.Normalize(line).Words) > 0 {
			examples = append(examples, e)
		}
		start = end + 1
	}
	return examples
}
