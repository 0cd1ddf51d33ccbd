// Package demo runs the main job on sample records and an embedded broker, and
// shows what reached the output topics.
package demo

import (
	"bytes"
	"context"
	_ "embed"
	"io"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cli/display"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/demo/broker"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

//go:embed samples.jsonl
var sampleFile []byte

const pollInterval = 50 * time.Millisecond

// Run writes its report to out, with terminal colours if asked.
func Run(ctx context.Context, p *pipeline.Pipeline, log *zap.Logger, out io.Writer, colour bool) error {
	// Only the models are the user's: nothing here may touch their cluster or its settings.
	settings := config.Defaults()
	input := settings.Topics[0]
	outputs := service.OutputTopics(settings.OutputPrefix, p.TaskNames())
	// With one partition, a sample's offset is its place in the file.
	b, err := broker.Start(broker.Options{Topics: append([]string{input}, outputs...), Partitions: 1})
	if err != nil {
		return err
	}
	defer b.Close()
	settings.Brokers = []string{b.Addr()}
	c := cluster.New(settings.Brokers)
	defer c.Close()

	samples := bytes.Split(bytes.TrimSpace(sampleFile), []byte("\n"))
	if err := send(ctx, c, input, samples); err != nil {
		return err
	}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	group, serving := errgroup.WithContext(serving)
	group.Go(func() error { return service.Run(serving, settings, p, monitor.New(), log) })
	group.Go(func() error {
		defer stop()
		return awaitCommit(serving, c, settings.Group, input, int64(len(samples)))
	})
	if err := group.Wait(); err != nil {
		return err
	}

	published := map[string][]record.Record{}
	for _, topic := range outputs {
		if published[topic], err = consumer.Peek(ctx, c, topic, len(samples)); err != nil {
			return err
		}
	}
	report, err := render(input, samples, outputs, published, display.Style{Tasks: p.Tasks(), Colour: colour})
	if err == nil {
		_, err = io.WriteString(out, report)
	}
	return err
}

func send(ctx context.Context, c *cluster.Cluster, topic string, values [][]byte) error {
	records := make([]kafka.Record, len(values))
	for i, value := range values {
		records[i].Value = kafka.NewBytes(value)
	}
	answer, err := c.Client().Produce(ctx, &kafka.ProduceRequest{Topic: topic, RequiredAcks: kafka.RequireAll, Records: kafka.NewRecordReader(records...)})
	if err != nil {
		return err
	}
	return answer.Error
}

// awaitCommit relies on the first promise: a committed record's messages are all in their topics.
func awaitCommit(ctx context.Context, c *cluster.Cluster, group, topic string, offset int64) error {
	request := &kafka.OffsetFetchRequest{GroupID: group, Topics: map[string][]int{topic: {0}}}
	for {
		answer, err := c.Client().OffsetFetch(ctx, request)
		if err != nil {
			return err
		}
		if partitions := answer.Topics[topic]; len(partitions) > 0 && partitions[0].CommittedOffset == offset {
			return nil
		}
		time.Sleep(pollInterval)
	}
}
