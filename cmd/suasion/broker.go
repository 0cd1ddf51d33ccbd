package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/demo/broker"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/pipeline/record"
)

// usualOutputs is what the standard models can publish to, as from Pipeline.Outputs.
var usualOutputs = slices.Concat(bundle.StandardTasks, []string{record.Flagged})

func brokerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "broker",
		Short: "Run an embedded Kafka broker on loopback, for trials only",
		Args:  cobra.NoArgs,
	}
	options := broker.Options{Topics: defaultTopics(), Configs: defaultOutputs()}
	cmd.Flags().IntVar(&options.Port, "port", 9092, "port to listen on; 0 picks a free one")
	cmd.Flags().StringVar(&options.DataDir, "data", "", "folder that keeps records across restarts (default: memory only)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		b, err := broker.Start(options)
		if err != nil {
			return err
		}
		defer b.Close()
		newLogger(cmd.ErrOrStderr(), zap.InfoLevel).Info("broker is listening", zap.String("address", b.Addr()), zap.Strings("topics", options.Topics))
		<-cmd.Context().Done()
		return nil
	}
	return cmd
}

func defaultTopics() []string {
	return append(config.Defaults().Topics, slices.Sorted(maps.Keys(defaultOutputs()))...)
}

// defaultOutputs has the settings that --create-topics would give, so that check finds no fault with a trial.
func defaultOutputs() map[string]map[string]string {
	prefix := config.Defaults().OutputPrefix
	outputs := service.OutputConfigs(prefix, usualOutputs)
	maps.Copy(outputs, service.OutputConfigs(prefix+replay.OwnSuffix, usualOutputs))
	return outputs
}
