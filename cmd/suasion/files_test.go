package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/kafkatest"
)

func gzipFile(t *testing.T, name, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, content)
	kafkatest.Must(t, w.Close())
	path := filepath.Join(t.TempDir(), name)
	kafkatest.Must(t, os.WriteFile(path, packed.Bytes(), 0o600))
	return path
}

func TestScoreKeepsWhatCameBeforeTheCutInAnArchive(t *testing.T) {
	packed, err := os.ReadFile(gzipFile(t, "posts.gz", `[{"text": "Hello there."}, {"text": ""}]`))
	kafkatest.Must(t, err)
	got := runToEnd(t, string(packed[:len(packed)-4]), "score", "--tasks", "techniques")
	if lines := strings.Split(got.stdout, "\n"); len(lines) != 3 || !strings.Contains(lines[0], `"id":"1"`) || !strings.Contains(lines[1], `"id":"2"`) ||
		got.code != 1 || got.stderr != "suasion: the gzip file is cut short, so only what came before the cut was read\n" {
		t.Errorf("got %+v", got)
	}
}

func TestExamplesMayBeACompressedArray(t *testing.T) {
	const array = "[\n {\n  \"id\": 12345678901234567890,\n  \"Text\": \"a <b>\",\n  \"spans\": [{\"label\": \"x\", \"start\": 0.0, \"end\": 1}]\n }%s\n]"
	got := runToEnd(t, "", "encode", "--plain", gzipFile(t, "mine.json.gz", fmt.Sprintf(array, "")))
	if want := `{"id":"12345678901234567890","text":"a <b>","spans":[{"label":"x","start":0,"end":1}]}` + "\n"; got.code != 0 || got.stdout != want {
		t.Errorf("got %+v", got)
	}
	got = runToEnd(t, "", "encode", "--check", gzipFile(t, "mine.json.gz", fmt.Sprintf(array, ",\n {\"txet\": \"b\"}")))
	if got.code != 1 || !strings.Contains(got.stderr, "mine.json.gz:7: example 2: ") {
		t.Errorf("got %+v", got)
	}
}

func TestLabelsMayBeACompressedTable(t *testing.T) {
	table := "text\tlabels\r"
	for i := range 20 {
		table += fmt.Sprintf("\"Offer %d\tspam\r", i)
	}
	dir := t.TempDir()
	got := runToEnd(t, "", "import", "labels", gzipFile(t, "mine.tsv.gz", table), "--out", dir)
	if !strings.Contains(got.stdout, filepath.Join(dir, "mine.train.jsonl")+": 19 examples") || !strings.Contains(got.stdout, "20 spam") {
		t.Errorf("got %+v", got)
	}
}

func TestProgressCountsWhatIsScoredAndNotWhatIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "posts")
	kafkatest.Must(t, os.WriteFile(path, make([]byte, 1000), 0o600))
	file, err := os.Open(path)
	kafkatest.Must(t, err)
	defer func() { kafkatest.Must(t, file.Close()) }()

	for want, input := range map[string]io.Reader{"25%": file, "10 records": strings.NewReader("a pipe")} {
		work := &scoring{input: input}
		_, _ = io.Copy(io.Discard, work)
		work.recordsRead.Store(40)
		work.finished.Store(10)
		screen, terminal := io.Pipe()
		stop := work.follow(terminal)
		shown := ""
		for chunk := make([]byte, 200); !strings.Contains(shown, "records"); {
			n, _ := screen.Read(chunk)
			shown += string(chunk[:n])
		}
		_ = screen.Close()
		stop()
		if !strings.Contains(shown, want) {
			t.Errorf("want %q, got %q", want, shown)
		}
	}
}
