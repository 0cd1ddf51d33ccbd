package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cli/files"
	"github.com/suasion/suasion/pipeline"
)

const formatHelp = "jsonl (also a JSON array), csv, or lines for one text a line (default: csv for a .csv or .tsv file, else jsonl)"

// recordFile is a file of records, or standard input if it has no path.
type recordFile struct {
	path   string
	input  io.Reader
	reader files.Reader
}

// openRecordFile opens the file that args may name, and fits the settings to its format.
func openRecordFile(cmd *cobra.Command, settings *config.Settings, format string, args []string) (_ *recordFile, err error) {
	f := &recordFile{input: cmd.InOrStdin(), reader: files.Reader{MaxRecordBytes: settings.MaxRecordBytes}}
	named := len(args) == 1 && args[0] != "-"
	if named {
		f.path = args[0]
	}
	if f.reader.Format, err = files.FormatOf(format, f.path); err != nil {
		return nil, err
	}
	settings.IDFromKey = false // a line has no key
	if f.reader.Format == files.Lines || settings.Preset == pipeline.Plain {
		f.reader.Format = files.Lines
		settings.UsePreset(pipeline.Plain)
	}
	if f.reader.TextFields, f.reader.OtherFields, err = optionsOf(*settings).Input.Fields(); err != nil {
		return nil, err
	}
	if named {
		f.input, err = os.Open(f.path)
	}
	return f, err
}

// Close leaves standard input open.
func (f *recordFile) Close() error {
	if file, ok := f.input.(io.Closer); ok && f.path != "" {
		return file.Close()
	}
	return nil
}
