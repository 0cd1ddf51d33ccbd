package files_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/suasion/suasion/internal/cli/files"
	"github.com/suasion/suasion/pipeline/record"
)

func reader(format files.Format) files.Reader {
	return files.Reader{Format: format, MaxRecordBytes: 1000, TextFields: []string{"text"}, OtherFields: []string{"id", "previous_text"}}
}

// read gives each record's value or fault, and then any error.
func read(format files.Format, content string) (all []string) {
	err := reader(format).Each(strings.NewReader(content), func(r record.Record) error {
		if r.Fault != "" {
			all = append(all, fmt.Sprintf("line %d: %s", r.Source.Offset, r.Fault))
		} else {
			all = append(all, strings.TrimSuffix(string(r.Value), "\n"))
		}
		return nil
	})
	if err != nil {
		all = append(all, "error: "+err.Error())
	}
	return all
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "id,text\n1,\"Café, or tea; \"\"yes\"\"\nplease\"\n2,Hi <there>\n"
	const want = `[{"id":"1","text":"Café, or tea; \"yes\"\nplease"} {"id":"2","text":"Hi <there>"}]`
	delimited := func(by string) string {
		return strings.NewReplacer("id,", "id"+by, "1,", "1"+by, "2,", "2"+by).Replace(clean)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(delimited("\t"))
	for name, content := range map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"bare CR":         strings.ReplaceAll(clean, "\n", "\r"),
		"joined files":    strings.Replace(clean, "\n2,", "\n\ufeffid,text\n2,", 1),
		"semicolons":      delimited(";"),
		"sep line":        "sep=;\n" + delimited(";"),
		"UTF-16 and tabs": utf16,
		"padded":          delimited(", "),
		"letter case":     strings.Replace(clean, "id,text", "\"ID\",Text ", 1),
		"title":           "Posts of week 3,\n\n" + clean,
		"empty rows":      strings.Replace(clean, "\n2,", "\n\n,\n \n2,", 1) + ",,\n",
		"no last break":   strings.TrimSpace(clean),
		"header again":    strings.Replace(clean, "\n2,", "\nid,text\n2,", 1),
		"trailing commas": strings.TrimSpace(clean) + ",,\n",
	} {
		if got := fmt.Sprint(read(files.CSV, content)); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOddAndFaultyFiles(t *testing.T) {
	for _, c := range []struct {
		format        files.Format
		content, want string
	}{
		{files.CSV, "Text\nYes, and no; or both\n\"A, b\"\n", `[{"text":"Yes, and no; or both"} {"text":"A, b"}]`},
		{files.CSV, "text,Previous Text\n He said \"no\" ,\n", `[{"previous_text":null,"text":" He said \"no\" "}]`},
		{files.CSV, "id,text\n1,Yes, and no\n2,b\n", `[line 2: the row has 3 cells and the header 2: put quotes around a cell that holds ',' {"id":"2","text":"b"}]`},
		{files.CSV, "id,text\n1,\"open\n2,b\n", `[line 2: the quotes on line 2 do not pair up; inside a quoted cell, write a quote as "" {"id":"2","text":"b"}]`},
		{files.CSV, "id,text\n1,caf\xe9\n", `[line 2: the row is not UTF-8: save the file as "CSV UTF-8"]`},
		{files.CSV, "id,text\n1," + strings.Repeat("long", 1e5) + "\n2,b", `[line 2: the row is over the limit of a record's size {"id":"2","text":"b"}]`},
		{files.CSV, "id,body\n1,a\n", `[error: no header with a column "text"; the first line is "id,body"]`},
		{files.CSV, "id,kind,body\n1,text,a\n", `[error: no header with a column "text"; the first line is "id,kind,body"]`},
		{files.CSV, "body\none\ntext\ntwo\n", `[error: no header with a column "text"; the first line is "body"]`},
		{files.CSV, "Week 3\n\ntext\none\n", `[{"text":"one"}]`},
		{files.CSV, "id\ttext\n1\t\"Wake up\" he said\r\n2\tb\n", `[{"id":"1","text":"\"Wake up\" he said"} {"id":"2","text":"b"}]`},
		{files.CSV, "text,TEXT\na,b\n", `[error: line 1: two columns are named "text"]`},
		{files.CSV, "text,id\ra,1\r", `[{"id":"1","text":"a"}]`},
		{files.Lines, "\ufeff One, two \r\n\r\n{three}", `[ One, two  {three}]`},
		{files.Lines, "caf\xe9\nfine", `[line 1: the line is not UTF-8: save the file as UTF-8 fine]`},
		{files.Lines, "one\rtwo", `[one two]`},
		{files.Lines, "one\r\r\ncaf\xe9", `[one line 2: the line is not UTF-8: save the file as UTF-8]`},
		{files.Lines, "one\ntwo\rthree", `[one line 2: the line holds a bare carriage return, and the first line does not end in one: save the file with one kind of line ending]`},
	} {
		if got := fmt.Sprint(read(c.format, c.content)); got != c.want {
			t.Errorf("%.60q\n got: %s\nwant: %s", c.content, got, c.want)
		}
	}
}

func FuzzCSV(f *testing.F) {
	f.Add("title\nid;Text\n1;\"a\"\"\nb\"\r\n2;c\"d;\n3;\"e")
	f.Fuzz(func(t *testing.T, content string) {
		var last int64
		_ = reader(files.CSV).Each(strings.NewReader(content), func(r record.Record) error {
			if r.Source.Offset <= last || r.Value == nil || r.Fault == "" && !json.Valid(r.Value) {
				t.Errorf("after line %d came %+v", last, r)
			}
			last = r.Source.Offset
			return nil
		})
	})
}
