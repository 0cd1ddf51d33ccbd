package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/eval/comparison"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline/record"
)

// relabelledToy says Abuse where the toy says Insult.
func relabelledToy(t *testing.T) string {
	dir := t.TempDir()
	kafkatest.Must(t, os.CopyFS(dir, os.DirFS(modeltest.Toy())))
	modeltest.EditManifest(t, dir, func(m *bundle.Manifest) {
		for _, head := range m.Tasks {
			head.Labels = []string{"Abuse", "Praise"}
		}
	})
	return dir
}

func fileWith(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	kafkatest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	return string(content)
}

// wantParts ignores alignment. A part that starts with ! must be missing.
func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	squeezed := regexp.MustCompile(` +`).ReplaceAllString(text, " ")
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(squeezed, part) == unwanted {
			t.Errorf("%q is there: %v, in:\n%s", part, unwanted, text)
		}
	}
}

func (e exit) String() string { return fmt.Sprintf("%s%sexit code %d", e.stdout, e.stderr, e.code) }

func TestCompareCountsLabelsAndFlagsOfSetsWithOtherLabels(t *testing.T) {
	table := fileWith(t, "posts.csv", "id,text\ninsult,the vile crook\npraise,the glorious shining hero\nplain,the river\nagain,the vile crook\nblank,\n")
	got := runToEnd(t, "", "compare", modeltest.Toy(), relabelledToy(t), table, "--flag-above", "0.2", "--weight", "Abuse=0", "--weight", "Praise=0", "--weight-b", "Praise=1")
	wantParts(t, got.String(), "exit code 0", "4 compared; other records: 1 skipped", "changed 3 (75.00%)",
		"flagged 2 (50.00%) under A at 0.2, 1 (25.00%) under B at 0.2: 1 enter, 2 leave",
		"of 4 posts, 2 (50.00%) changed labels\n A B gained lost label\n 75.00% 75.00% 0 0 any label\n - 50.00% 2 0 Abuse\n 50.00% - 0 2 Insult\n 25.00% 25.00% 0 0 Praise\n",
		"Flagged only by B\n praise: the glorious", "Flagged only by A\n insult: the vile crook\n priority 0.", "+Abuse; -Insult\n", "the label rates are those of techniques", "!again", "!plain")
}

func TestCompareOfASetWithItselfChangesOnlyWhatBsOwnFlagsDo(t *testing.T) {
	same := []string{"compare", modeltest.Toy(), modeltest.Toy(), "--format", "lines"}
	wantParts(t, runToEnd(t, "the vile crook\nthe river\n", same...).String(), "exit code 0", "changed 0 (0.00%)", "!Largest", "!flagged")
	wantParts(t, runToEnd(t, "the vile crook\nthe river\n", append(same, "--flag-above", "0.2", "--flag-above-b", "0.9", "--threshold-b", "Praise=0.0001")...).String(),
		"exit code 0", "1 (50.00%) under A at 0.2, 0 (0.00%) under B at 0.9: 0 enter, 1 leave", "+Praise")
}

func TestCompareFindsTheStarterByNameAndLoadsOnlySharedTasks(t *testing.T) {
	// An installed copy, whose starter is the toy and a bundle that cannot be loaded.
	root := t.TempDir()
	starter := filepath.Join(root, "share", "suasion", "models", "starter")
	kafkatest.Must(t, os.CopyFS(filepath.Join(starter, "toy"), os.DirFS(modeltest.Toy())))
	kafkatest.Must(t, os.CopyFS(filepath.Join(starter, "own"), os.DirFS(modeltest.RenamedToy(t))))
	kafkatest.Must(t, os.WriteFile(filepath.Join(starter, "own", "member-1.onnx"), []byte("broken"), 0o600))
	kafkatest.Must(t, os.Mkdir(filepath.Join(root, "bin"), 0o700))
	kafkatest.Must(t, os.WriteFile(filepath.Join(root, "bin", "suasion"), nil, 0o700))

	cmd := command(t, "compare", "starter", modeltest.Toy())
	cmd.Env, cmd.Stdin = append(cmd.Env, "PATH="+filepath.Join(root, "bin")), strings.NewReader(`{"text": "the vile crook"}`+"\nnot JSON\n")
	out, err := cmd.CombinedOutput()
	wantParts(t, fmt.Sprint(string(out), err), "<nil>", "not run politeness, words of A, with no match in B", "1 compared", "failed 1 under both, such as id 2: ")
}

func TestCompareRefusesWhatItCannotDo(t *testing.T) {
	toy := modeltest.Toy()
	for want, args := range map[string][]string{
		"no task in common":                {toy, modeltest.RenamedToy(t)},
		"discourse is not a task of both":  {modeltest.Starter(), toy, "--tasks", "discourse"},
		"nowhere: cannot read the models":  {toy, "nowhere"},
		"one is empty":                     {toy, ""},
		`the nearest is "Insult"`:          {toy, toy, "--threshold", "Insul=0.5"},
		"--from is needed":                 {toy, toy, "--topic", "posts"},
		"and not both":                     {toy, toy, "posts.jsonl", "--from", "1h"},
		"takes no --models":                {toy, toy, "--models", toy},
		"name an .html file":               {toy, toy, "--report", "posts.jsonl"},
		"needs a folder that exists":       {toy, toy, "--report", "nowhere/page.html"},
		"no post was scored by both; if t": {toy, toy},
	} {
		wantParts(t, runToEnd(t, "", append([]string{"compare"}, args...)...).String(), "exit code 1", want)
	}
}

func TestCompareKeepsUsersTextAsText(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	post := `{"id": "<img src=x>\u001b[2J", "text": "😀 the vile crook <script>\u001b[31m\u202e"}`
	got := runToEnd(t, post, "compare", modeltest.Toy(), relabelledToy(t), "--report", page, "--languages", "any", "--offset-unit", "byte")
	wantParts(t, got.String(), "exit code 0", `<img src=x>\x1b[2J`, `\x1b[31m\u202e`, "!\x1b", "!\u202e")
	wantParts(t, contentOf(t, page), "default-src 'none'", "&lt;img src=x&gt;", "&lt;", "!<script", "!<img", "!//",
		"😀 the <mark>vile crook", `"ending">Insult<`, `"ending">Abuse<`)
}

func xPost(id, author int, word string) []byte {
	return fmt.Appendf(nil, `{"data": {"id": "%d", "author_id": "%d", "text": "the vile crook %s"}}`, id, author, word)
}

// xHistory ends with the deletion of "erased", and the removal of the author of "banned".
var xHistory = [][]byte{
	xPost(1, 7, "erased"), xPost(2, 8, "banned"), xPost(3, 7, "stands"),
	[]byte(`{"data": {"delete": {"tweet": {"id": "1"}}}}`), []byte(`{"data": {"user_delete": {"user": {"id": "8"}}}}`),
}

func TestCompareOnKafkaOnlyReadsAndQuotesNoDeletedPost(t *testing.T) {
	kafka := kafkatest.Start(t, 2, "posts")
	kafka.Produce(&kgo.Record{Topic: "posts", Value: xPost(9, 7, "before")})
	for i, value := range xHistory {
		kafka.Produce(&kgo.Record{Topic: "posts", Partition: int32(i / 3), Value: value})
	}
	kafka.Produce(&kgo.Record{Topic: "posts", Value: xPost(10, 7, "after")})
	var requests sync.Map
	kafka.Fake().Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		requests.Store(kmsg.Key(request.Key()), true)
		return nil, nil, false
	})

	page := filepath.Join(t.TempDir(), "page.html")
	got := runToEnd(t, "", "compare", modeltest.Toy(), relabelledToy(t), "--brokers", kafka.Addr(), "--create-topics",
		"--preset", "x", "--languages", "any", "--from", "0:1,1:0", "--to", "0:4,1:2", "--report", page)
	for _, output := range []string{got.String(), contentOf(t, page)} {
		wantParts(t, output, "3 compared; other records: 0 skipped, 2 deleted", "stands", "!erased", "!banned", "!crook before", "!crook after", "!exit code 1")
	}
	if _, fetched := requests.Load(kmsg.Fetch); !fetched {
		t.Error("no request was seen")
	}
	for key := range requests.Range {
		if !slices.Contains([]kmsg.Key{kmsg.ApiVersions, kmsg.Metadata, kmsg.ListOffsets, kmsg.Fetch}, key.(kmsg.Key)) {
			t.Errorf("compare sent %s", key.(kmsg.Key).Name())
		}
	}
}

// stoppingInput gives its first reading only some records, and then stops it as Ctrl-C would.
type stoppingInput struct {
	compareInput
	records int
	stop    func()
}

func (s stoppingInput) read(stop context.Context, stream streamFunc) error {
	if stop.Done() == nil {
		return s.compareInput.read(stop, stream)
	}
	return s.compareInput.read(stop, func(ctx context.Context, records <-chan record.Record, results chan<- record.Result) error {
		first := make(chan record.Record, s.records)
		for range s.records {
			first <- <-records
		}
		close(first)
		if err := stream(ctx, first, results); err != nil {
			return err
		}
		s.stop()
		return context.Canceled
	})
}

func TestAStoppedCompareReadsTheRestForDeletionsBeforeItQuotes(t *testing.T) {
	kafka := kafkatest.Start(t, 1, "posts")
	history := append(slices.Clone(xHistory), xPost(4, 7, "unscored"))
	for _, value := range history {
		kafka.Produce(&kgo.Record{Topic: "posts", Value: value})
	}
	for name, file := range map[string][]string{"range": nil, "file": {fileWith(t, "posts.jsonl", string(bytes.Join(history, []byte("\n"))))}} {
		t.Run(name, func(t *testing.T) {
			settings := config.Defaults()
			settings.Brokers, settings.Preset, settings.Languages, settings.ONNXRuntime = []string{kafka.Addr()}, "x", "any", modeltest.Runtime()
			ctx, stop := context.WithCancel(kafkatest.Context(t))
			defer stop()
			var own compareFlags
			var out strings.Builder
			cmd := &cobra.Command{}
			cmd.SetContext(ctx)
			cmd.SetOut(&out)
			cmd.SetErr(io.Discard)
			cmd.Flags().Var(boundFlag{&own.request.From, time.Now()}, "from", "")
			if file == nil {
				kafkatest.Must(t, cmd.Flags().Set("from", "earliest"))
			}
			input, err := own.input(cmd, &settings, file)
			kafkatest.Must(t, err)
			defer func() { kafkatest.Must(t, input.Close()) }()
			sides, err := own.sides(settings, []string{modeltest.Toy(), relabelledToy(t)}, func(string) bool { return false })
			kafkatest.Must(t, err)
			c, err := comparison.Open(sides)
			kafkatest.Must(t, err)
			defer func() { kafkatest.Must(t, c.Close()) }()

			page := filepath.Join(t.TempDir(), "page.html")
			kafkatest.WantError(t, compare(cmd, c, stoppingInput{input, 3, stop}, page), "stopped before the end")
			for _, output := range []string{out.String(), contentOf(t, page)} {
				wantParts(t, output, "3 compared", "partial", "stands", "!erased", "!banned", "!unscored")
			}
		})
	}
}

func TestCtrlCOnAPipeGivesTheFiguresAndQuotesNothing(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	cmd := command(t, "compare", modeltest.Toy(), relabelledToy(t), "--format", "lines", "--languages", "any", "--workers", "1", "--report", page)
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	pipe, err := cmd.StdinPipe()
	kafkatest.Must(t, err)
	kafkatest.Must(t, cmd.Start())
	// This is far more than compare holds at once, so the write ends only after some posts are counted.
	_, err = io.WriteString(pipe, strings.Repeat("the vile crook"+strings.Repeat(" ", 4000)+"again\n", 1000))
	kafkatest.Must(t, err)
	kafkatest.Must(t, cmd.Process.Signal(os.Interrupt))
	kafkatest.WantError(t, cmd.Wait(), "exit status 1")
	wantParts(t, out.String(), "100.00% 0 0 any label", "partial", "stopped before the end", "!crook")
	wantParts(t, contentOf(t, page), "partial", "no post is quoted", "!crook")
}

func TestCompareShowsAClarificationWithItsGrades(t *testing.T) {
	lower := filepath.Join(modeltest.CopyStarter(t), bundle.Plausibility)
	modeltest.EditManifest(t, lower, func(m *bundle.Manifest) {
		for i, label := range m.Tasks[bundle.Plausibility].Labels {
			m.Tasks[bundle.Plausibility].Labels[i] = "new " + label
		}
	})
	page := filepath.Join(t.TempDir(), "page.html")
	got := runToEnd(t, `{"clarification": {"sentence": "Rinse ___ under warm water.", "fillers": ["the brush"]}}`, "compare", modeltest.Starter(), lower, "--report", page)
	wantParts(t, got.String(), "exit code 0", "changed 1 (100.00%)", "1: Rinse ___ under warm water.", "+new ", "!priority")
	wantParts(t, contentOf(t, page), "Rinse ___ under warm water.", `"differs">new `, ": the brush")
}
