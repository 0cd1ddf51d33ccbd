package files_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/suasion/suasion/internal/cli/files"
	"github.com/suasion/suasion/pipeline/record"
)

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return packed.String()
}

func zstdFrame(content string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(content), nil))
}

var contents = map[files.Format][]string{
	files.JSONLines: {"{\"text\":\"one\"}\n{\"text\":\"two\"}\n{\"text\":\"three\"}\n", `[{"text":"one"}, {"text":"two"}, {"text":"three"}]`},
	files.CSV:       {"id,text\n1,one\n2,\"two\nlines\"\n3,three\n", "id\ttext\r1\tone\r2\ttwo\r3\tthree\r"},
	files.Lines:     {"one\ntwo\nthree\n"},
}

func TestArchivesReadAsTheirContentAndSayWhenTheyAreCut(t *testing.T) {
	for kind, pack := range map[string]func(string) string{"gzip": gzipped, "zstd": zstdFrame} {
		for format, each := range contents {
			for _, content := range each {
				want := read(format, content)
				first := pack(content[:len(content)-4]) // the second member starts inside the last record
				packed := first + pack(content[len(content)-4:])
				if got := read(format, packed); len(want) != 3 || !slices.Equal(got, want) {
					t.Errorf("%s of %q: got %q", kind, content, got)
				}
				for cut := 4; cut < len(packed); cut++ {
					if cut == len(first) {
						continue // that is a whole file
					}
					got := read(format, packed[:cut])
					kept := len(got) - 1
					if kept < 0 || !strings.Contains(got[kept], kind+" file is cut short") || !slices.Equal(got[:kept], want[:kept]) || cut > len(first) && kept < 2 {
						t.Errorf("%s of %q, cut at %d of %d+%d: got %q", kind, content, cut, len(first), len(packed)-len(first), got)
					}
				}
			}
		}
	}
}

func TestZstdWithATwoGigabyteWindowOrASkippableFrame(t *testing.T) {
	for _, frame := range []string{
		"\x28\xb5\x2f\xfd\x00\xa8" + "\x21\x00\x00" + "one\n", // a window of 2^31, and one raw block
		"\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstdFrame("one\n"),
	} {
		if got := fmt.Sprint(read(files.Lines, frame)); got != "[one]" {
			t.Errorf("%q: got %s", frame, got)
		}
	}
}

func TestWhatIsNotTextGetsOneMessage(t *testing.T) {
	noise := make([]byte, 10000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, content := range []string{
		string(noise), string(noise[:100]), "\x00\x00\x00\x00\x07" + string(noise), gzipped(string(noise)), strings.Repeat("\x00", 10000),
		"o\x00n\x00e\x00\n\x00t\x00w\x00o\x00", "Obj\x01" + strings.Repeat(`{"type": "string"}`, 20), "PK\x03\x04 sheet",
	} {
		for format := range contents {
			if got := read(format, content); len(got) != 1 || !strings.HasPrefix(got[0], "error: the input is not text") {
				t.Errorf("%.20q as %s: got %.200q", content, format, got)
			}
		}
	}
	text := strings.Repeat("{\"text\":\"one\"}\n", 10)
	if got := read(files.JSONLines, text+"\x01 and then what is no record at all\n"+strings.Repeat("\x00", 500)+text); len(got) != 21 || got[10] != "line 11: the line is not text" {
		t.Errorf("got %q", got)
	}
}

func TestABrokenElementCostsOnlyItself(t *testing.T) {
	const good = `{"id":1,"media":[{"id":8},{"id":9}],"text":"a, {b}"}`
	for _, broken := range []string{
		`{"id":2,"text":"a",}`,
		`{"id":NaN,"media":[{"id":8},{"id":9}],"text":"a"}`,
		`{"id":2,"text":"5" tall","media":[{"id":8},{"id":9}]}`,
		`{"id":2,"media":[{"id":7},{"id":8},{"id":9},NaN]}`,
		`{"id":2,"text":"no end}`,
		`{"id":2,"text":"no brace"`,
		`{"id":2,"media":[1,"text":"no bracket"}`,
		`{"id":2,"text":"raw` + "\n" + `break"}`,
		`{'id':2}`,
		`oops`,
		`{"id":2,"text":"` + strings.Repeat("long, ", 1000) + `","media":[{"id":8},{"id":9}]}`,
	} {
		for _, separator := range []string{",", ",\n  "} {
			for place := range 4 {
				elements := slices.Insert([]string{good, good, good}, place, broken)
				got := read(files.JSONLines, "[\n"+strings.Join(elements, separator)+"]")
				if len(got) != 4 || got[place] == good || !slices.Equal(slices.Delete(slices.Clone(got), place, place+1), []string{good, good, good}) {
					t.Errorf("%.60s at %d: got %.90q", broken, place, got)
				}
			}
		}
	}
}

func TestLayoutsOfJSON(t *testing.T) {
	for content, want := range map[string]string{
		"[]":                                    `[]`,
		"\ufeff\n [\r\n {\"a\":1} ,\r\n]\r\n":   `[{"a":1}]`,
		`[{"a":1}{"a":2}]` + "\n" + `[{"a":3}]`: `[{"a":1} {"a":2} {"a":3}]`,
		"{\n\"a\":1}\n{\n\"a\":}\n{\"a\":3}":    "[{\n\"a\":1} line 2: the record is not valid JSON (at line 4) {\"a\":3}]",
		"[1,2]\n{\"a\":1}":                      `[[1,2] {"a":1}]`,
		`[null,{"a":1}]`:                        `[null {"a":1}]`,
		`[{"a":1},`:                             `[{"a":1} error: the JSON array is cut short, so only what came before the cut was read]`,
		`[{"a":1},{"a":"b`:                      `[{"a":1} line 2: the record is not closed when the file ends]`,
		"[INFO] ready\n{\"a\":1}\n[1]":          `[[INFO] ready {"a":1} [1]]`,
		"{\"a\":1}\r{\"a\":2}\r":                `[{"a":1} {"a":2}]`,
	} {
		if got := fmt.Sprint(read(files.JSONLines, content)); got != want {
			t.Errorf("%q: got %s", content, got)
		}
	}
}

func TestAStrayQuoteCostsOneRowAtWorst(t *testing.T) {
	for _, delimiter := range []string{",", ";", "\t"} {
		for _, c := range []struct {
			rest string
			rows int
		}{
			{"", 0},
			{"2|plain\n3|plain\n", 2},
			{"2|\"quoted|cell\"\n3|plain\n", 2},
			{"2|\"two\nlines\"\n3|plain\n", 2},
			{"2|plain\n3|five feet 2\"\n4|plain\n", 3},
			{"2|five feet 2\"\n3|plain\n", 2},
			{"2|he said \"no\"\n3|plain\n", 2},
			{strings.Repeat("2|plain\n", 20000), 20000},
		} {
			for _, stray := range []string{`"Wake up`, `"Wake up" he said`, `"`} {
				rest := strings.ReplaceAll(c.rest, "|", delimiter)
				header := "id" + delimiter + "text\n"
				got, want := read(files.CSV, header+"1"+delimiter+stray+"\n"+rest), read(files.CSV, header+rest)
				if len(want) != c.rows || len(got) != 1+c.rows || !slices.Equal(got[1:], want) {
					t.Errorf("%s before %.40q: got %.80q", stray, rest, got[:min(5, len(got))])
				} else if delimiter == "\t" && got[0] != fmt.Sprintf(`{"id":"1","text":%q}`, stray) {
					t.Errorf("%s before %.40q: got %s", stray, rest, got[0])
				}
			}
		}
	}
}

func TestCellsOfSeveralLinesStayWhole(t *testing.T) {
	for _, delimiter := range []string{",", "\t"} {
		for _, cell := range []string{"one\n\ntwo\n", "Hello\nWell| fine\nYes| it is", "code:\n|indented", "He said \"no\"\nand left"} {
			cell = strings.ReplaceAll(cell, "|", delimiter)
			quoted := strings.ReplaceAll(cell, `"`, `""`)
			want := []string{fmt.Sprintf(`{"id":"1","text":%q}`, cell), `{"id":"2","text":"b"}`}
			if got := read(files.CSV, strings.ReplaceAll("id|text\n1|\""+quoted+"\"\n2|b\n", "|", delimiter)); !slices.Equal(got, want) {
				t.Errorf("%q: got %q", quoted, got)
			}
		}
	}
	for _, cell := range []string{"The toll\n10,000 dead\n20,000 wounded", "It cost\n$1,200\n$3,400", "Steps\n2, rinse\n3, dry", "Only\n2,000 came"} {
		want := []string{fmt.Sprintf(`{"id":"1","text":%q}`, cell), `{"id":"2","text":"b"}`}
		if got := read(files.CSV, "id,text\n1,\""+cell+"\"\n2,b\n"); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", cell, got)
		}
	}
	// Quotes that were not doubled.
	if got := fmt.Sprint(read(files.CSV, "id,text\n1,\"A \"big\" day\nfor us\"\n2,b\n")); got != `[{"id":"1","text":"A \"big\" day\nfor us"} {"id":"2","text":"b"}]` {
		t.Errorf("got %s", got)
	}
}

// endless repeats a record.
type endless struct {
	record string
	offset int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.record[e.offset:])
	e.offset = (e.offset + n) % len(e.record)
	return n, nil
}

func TestMemoryDoesNotGrowWithTheInput(t *testing.T) {
	text := strings.Repeat("word ", 150)
	for _, c := range []struct {
		format        files.Format
		start, record string
	}{
		{files.JSONLines, "", `{"text":"` + text + "\"}\r"},
		{files.JSONLines, `[{"text":"open,`, `{"text":"` + text + `"},`},
		{files.CSV, "id,text\n1,\"open\n", "2," + text + "\n"},
	} {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		err := reader(c.format).Each(io.MultiReader(strings.NewReader(c.start), &endless{record: c.record}), func(r record.Record) error {
			if r.Source.Offset < 10000 {
				return nil
			}
			runtime.GC()
			runtime.ReadMemStats(&after)
			return io.ErrClosedPipe
		})
		if grown := int64(after.HeapAlloc) - int64(before.HeapAlloc); after.HeapAlloc == 0 || grown > 1<<20 {
			t.Errorf("%s %q: grew by %d bytes (%v)", c.format, c.start, grown, err)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add("[{\"a\":\"b\"c\"},\n{\"d\":[{\"e\":1},{\"e\":2}]}]\r{")
	f.Fuzz(func(t *testing.T, content string) {
		var last int64
		_ = reader(files.JSONLines).Each(strings.NewReader(content), func(r record.Record) error {
			if r.Source.Offset <= last || r.Value == nil {
				t.Errorf("after record %d came %+v", last, r)
			}
			last = r.Source.Offset
			return nil
		})
	})
}
