package service_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/service"
)

type configs = map[string]string

const hour, week = "3600000", "604800000"

// connect starts up with --create-topics on a broker that holds an input topic for each of the settings.
func connect(t *testing.T, k *kafkatest.Kafka, inputs ...configs) (log string, err error) {
	settings := config.Defaults()
	settings.Brokers, settings.Topics, settings.CreateTopics = []string{k.Addr()}, nil, true
	for i, input := range inputs {
		settings.Topics = append(settings.Topics, "posts"+strings.Repeat("s", i))
		kafkatest.Must(t, k.Fake().CreateTopic(settings.Topics[i], 1, input))
	}
	logger := kafkatest.NewLog(t)
	c, err := service.Connect(kafkatest.Context(t), settings, []string{"spans"}, logger.Logger)
	if err == nil {
		c.Close()
	}
	return logger.Text(), err
}

func wantConfigs(t *testing.T, k *kafkatest.Kafka, topic string, want configs) {
	t.Helper()
	for name, value := range want {
		got := ""
		if set := k.Fake().TopicInfo(topic).Configs[name]; set != nil {
			got = *set
		}
		if got != value {
			t.Errorf("%s has %s=%q, want %q", topic, name, got, value)
		}
	}
}

func TestCreatedTopicsEraseAndOutliveNoInput(t *testing.T) {
	for name, c := range map[string]struct {
		inputs        []configs
		results, dead string
	}{
		"the shortest of several": {[]configs{{"retention.ms": "-1"}, {"retention.ms": hour}, {}}, hour, hour},
		"the brokers' default":    {[]configs{{}}, week, week},
		"a compacted input":       {[]configs{{"cleanup.policy": "compact", "retention.ms": hour}}, "-1", week},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1)
			log, err := connect(t, k, c.inputs...)
			if err != nil || log != "" {
				t.Fatal(err, log)
			}
			for _, topic := range []string{"suasion.spans", "suasion.skipped"} {
				wantConfigs(t, k, topic, configs{"cleanup.policy": "compact,delete", "retention.ms": c.results, "max.compaction.lag.ms": "21600000"})
			}
			wantConfigs(t, k, "suasion.dead", configs{"cleanup.policy": "delete", "retention.ms": c.dead, "max.message.bytes": "1052684"})
		})
	}
}

func TestOnlyTheSettingThatAClusterRefusesIsLeftOut(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.PolicyViolation, Count: -1, When: func(r kmsg.Request) bool {
		return slices.ContainsFunc(r.(*kmsg.CreateTopicsRequest).Topics[0].Configs, func(c kmsg.CreateTopicsRequestTopicConfig) bool {
			return c.Name == "max.compaction.lag.ms"
		})
	}})

	log, err := connect(t, k, configs{"retention.ms": hour})

	if err != nil || !strings.Contains(log, "suasion.spans has no max.compaction.lag.ms") {
		t.Fatal(err, log)
	}
	wantConfigs(t, k, "suasion.spans", configs{"cleanup.policy": "compact,delete", "retention.ms": hour, "segment.ms": hour, "max.compaction.lag.ms": ""})
}

func TestAnAccountThatMayNotReadSettingsStillGetsCompactedTopics(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})

	log, err := connect(t, k, configs{"retention.ms": hour})

	if err != nil || !strings.Contains(log, "allow DescribeConfigs") {
		t.Fatal(err, log)
	}
	wantConfigs(t, k, "suasion.spans", configs{"cleanup.policy": "compact,delete", "retention.ms": ""})
}

func TestAnAccountThatGetsNoProducerIDStopsAtTheStart(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.InitProducerID}, Err: kerr.ClusterAuthorizationFailed, Count: -1})

	_, err := connect(t, k, configs{})

	kafkatest.WantError(t, err, "IdempotentWrite")
}

func TestOneDroppedRequestDoesNotEndTheStart(t *testing.T) {
	// Hanging up on the very first request is how a broker asks for a login.
	for dropped := int32(1); dropped <= 5; dropped++ {
		t.Run(fmt.Sprint("metadata request ", dropped), func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1)
			var seen atomic.Int32
			k.Fake().ControlKey(int16(kmsg.Metadata), func(kmsg.Request) (kmsg.Response, error, bool) {
				if seen.Add(1)-1 != dropped {
					return nil, nil, false
				}
				return nil, errors.New("closing the connection"), true
			})

			_, err := connect(t, k, configs{"retention.ms": hour})

			kafkatest.Must(t, err)
			if seen.Load() <= dropped {
				t.Fatalf("the start took only %d requests, so none was dropped", seen.Load())
			}
			wantConfigs(t, k, "suasion.spans", configs{"retention.ms": hour})
		})
	}
}
