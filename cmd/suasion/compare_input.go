package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/pipeline/record"
)

// compareInput is a file or a Kafka range.
type compareInput interface {
	// read returns nil only at the end of the input. After a stop, and if
	// canResume, another call gives at least the records that were not finished.
	read(context.Context, streamFunc) error
	canResume() bool
	fmt.Stringer
	io.Closer
}

type fileInput struct {
	*recordFile
	log        io.Writer
	readBefore bool
}

func (f *fileInput) String() string { return cmp.Or(f.path, "standard input") }

func (f *fileInput) canResume() bool { return sizeOf(f.input) > 0 }

func (f *fileInput) read(ctx context.Context, stream streamFunc) error {
	work := &scoring{input: f.input}
	if file, ok := f.input.(io.ReaderAt); ok && f.readBefore {
		// The first reading may still be using the file's own position.
		work.input = io.NewSectionReader(file, 0, sizeOf(f.input))
	}
	f.readBefore = true
	if isTerminal(f.log) {
		defer work.follow(f.log)()
	}
	_, err := scoreAll(ctx, stream, f.reader, work, func(record.Result) error { return nil })
	return err
}

type rangeInput struct {
	kafka   *cluster.Cluster
	request replay.Request
	options replay.Options
	name    string
	lost    int64
}

func openRangeInput(cmd *cobra.Command, settings config.Settings, request replay.Request) (*rangeInput, error) {
	request.Topics = settings.Topics
	if err := request.Validate(); err != nil {
		return nil, err
	}
	var terminal io.Writer
	if isTerminal(cmd.ErrOrStderr()) {
		terminal = cmd.ErrOrStderr()
	}
	display := replay.NewDisplay(cmd.OutOrStdout(), terminal, newLogger(cmd.ErrOrStderr(), zap.InfoLevel))
	kafka, err := service.ConnectToInput(cmd.Context(), settings, display.Log())
	return &rangeInput{
		kafka: kafka, request: request,
		options: replay.Options{Display: display, Rack: settings.Rack, MaxRecordBytes: settings.MaxRecordBytes},
		name:    fmt.Sprintf("%s from %s to %s", strings.Join(request.Topics, ", "), request.From, cmp.Or(request.To.String(), "latest")),
	}, err
}

func (r *rangeInput) String() string {
	if r.lost > 0 {
		return fmt.Sprintf("%s, less %d offsets that were deleted before they could be read", r.name, r.lost)
	}
	return r.name
}

func (*rangeInput) canResume() bool { return true }

func (r *rangeInput) Close() error {
	r.kafka.Close()
	return nil
}

func (r *rangeInput) read(stop context.Context, stream streamFunc) error {
	summary, err := replay.Run(stop, r.kafka, r.request, r.options, func(ctx context.Context, partitions []<-chan record.Record) error {
		// Nothing is published or committed, so a stop has nothing to drain.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(stop, cancel)()
		streams, ctx := errgroup.WithContext(ctx)
		for _, records := range partitions {
			results := make(chan record.Result)
			streams.Go(func() error { return stream(ctx, records, results) })
			streams.Go(func() error {
				for range results { //nolint:revive // the stream has counted and acknowledged them
				}
				return nil
			})
		}
		return streams.Wait()
	})
	r.lost += summary.LostOffsets
	r.request.From, r.request.To = summary.Rest()
	if err == nil && !summary.Plan.Done() {
		return context.Canceled
	}
	return err
}
