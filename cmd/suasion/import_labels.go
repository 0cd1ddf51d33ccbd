package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cli/display"
	"github.com/suasion/suasion/internal/eval/dataset"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

type labelsImport struct{ task, tune, posts, format string }

func importLabelsCommand(out *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "labels FILE",
		Short: "Convert your own labels, or corrections of a model, to examples and a recipe",
		Args:  cobra.ExactArgs(1),
	}
	var flags labelsImport
	cmd.Flags().StringVar(&flags.task, "task", bundle.Techniques, "the task that the labels are for; a new name trains a model that runs beside the others")
	cmd.Flags().StringVar(&flags.tune, "tune", "", "take the labels as corrections of this bundle or set, such as starter")
	cmd.Flags().StringVar(&flags.posts, "posts", "", "for --tune: a few thousand of your unlabelled posts, in any file that score reads")
	cmd.Flags().StringVar(&flags.format, "format", "", "of --posts: "+formatHelp)
	return withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, args []string) error {
		own, err := flags.read(cmd, settings, args[0])
		if err != nil {
			return err
		}
		return writeOwn(cmd.OutOrStdout(), own, *out, args[0], flags.posts)
	}, config.Posts)
}

func (l labelsImport) read(cmd *cobra.Command, settings config.Settings, path string) (*dataset.Own, error) {
	switch {
	case l.tune == "" && l.posts == "":
		return dataset.ReadOwn(path, l.task)
	case l.tune == "":
		return nil, errors.New("--posts is only for --tune")
	case l.posts == "":
		return nil, errors.New("--tune needs --posts FILE, with a few thousand of your unlabelled posts: on corrections alone, a model forgets what it had right")
	}
	models := inference.Runtime{}.FindModels([]string{l.tune})
	corrections, err := dataset.ReadCorrections(path, models[0], l.task)
	if err != nil {
		return nil, err
	}
	settings.Models, settings.Tasks = models, []string{l.task}
	failed, err := l.eachPost(cmd, settings, corrections.AddPost)
	if err != nil && !errors.Is(err, dataset.ErrEnoughPosts) {
		return nil, fmt.Errorf("%s: %w", l.posts, err)
	}
	if failed > 0 {
		_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "suasion: %s: %d records are left out, as they cannot be read; score says why\n", l.posts, failed)
	}
	if err := corrections.CheckPosts(); err != nil {
		return nil, fmt.Errorf("%s: %w; if it holds more, see --preset and --format", l.posts, err)
	}
	return &corrections.Own, nil
}

// eachPost gives the text of each record that would be scored, and counts those that would fail.
func (l labelsImport) eachPost(cmd *cobra.Command, settings config.Settings, use func(text string) error) (failed int, err error) {
	file, err := openRecordFile(cmd, &settings, l.format, []string{l.posts})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	options, err := optionsWithRegistry(settings)
	if err != nil {
		return 0, err
	}
	dryRun, err := pipeline.NewDryRun(options)
	if err != nil {
		return 0, err
	}
	err = file.reader.Each(file.input, func(r record.Record) error {
		preview, err := dryRun.Try(cmd.Context(), r)
		switch {
		case err != nil:
			return err
		case preview.Outcome == record.Scored:
			return use(preview.Text)
		case preview.Outcome == record.Failed:
			failed++
		}
		return cmd.Context().Err()
	})
	return failed, err
}

// writeOwn keeps a recipe that is there, as a user may have edited it.
func writeOwn(log io.Writer, own *dataset.Own, dir string, inputs ...string) error {
	for name := range own.Splits {
		path := filepath.Join(dir, name+".jsonl")
		if slices.ContainsFunc(inputs, func(input string) bool { return isSameFile(input, path) }) {
			return fmt.Errorf("the import would overwrite %s, which it reads: give another --out", path)
		}
	}
	recipe := filepath.Join(dir, own.Name+".yaml")
	saved := own.Recipe.CheckSaved(recipe)
	if saved != nil && !errors.Is(saved, fs.ErrNotExist) {
		return saved
	}
	if err := writeSplits(log, own.Splits, dir); err != nil {
		return err
	}
	summary := recipe + ": the recipe\n"
	if saved == nil {
		summary = recipe + ": kept as it is; delete it to have it written anew\n"
	} else if err := own.Recipe.Write(recipe); err != nil {
		return err
	}
	for _, label := range slices.Sorted(maps.Keys(own.Counts)) {
		summary += fmt.Sprintf("%6d %s\n", own.Counts[label], display.Safe(label))
	}
	for _, label := range slices.Sorted(maps.Keys(own.Removals)) {
		summary += fmt.Sprintf("%6d not %s\n", own.Removals[label], display.Safe(label))
	}
	_, err := io.WriteString(log, summary)
	return err
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
