// Package config holds the settings, their defaults and their validation.
package config

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/pipeline/model"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/pipeline/text"
)

// Settings is every setting. A field's key is its name in the YAML file; its
// variable is SUASION_ and the key in capitals, and its flag is the key with hyphens.
type Settings struct {
	Brokers      []string      `key:"brokers" scope:"kafka" help:"Kafka brokers, as host:port"`
	Topic        string        `key:"topic" scope:"kafka" help:"input topic"`
	Group        string        `key:"group" scope:"kafka" help:"consumer group"`
	OutputPrefix string        `key:"output_prefix" scope:"kafka" help:"output topics are PREFIX.TASK and PREFIX.dead"`
	IDFromKey    bool          `key:"id_from_key" scope:"kafka" help:"take a post's id from the record's key"`
	DrainTimeout time.Duration `key:"drain_timeout" scope:"kafka" help:"time to finish work in flight at a stop or a rebalance"`

	OffsetUnit        string `key:"offset_unit" scope:"posts" help:"what span offsets count: codepoint, utf16 or byte"`
	DiscourseMinWords int    `key:"discourse_min_words" scope:"posts" help:"fewest words for the discourse task"`
	MaxRecordBytes    int    `key:"max_record_bytes" scope:"posts" help:"larger records fail"`
	MaxTextBytes      int    `key:"max_text_bytes" scope:"posts" help:"longer texts fail"`

	Tasks       []string      `key:"tasks" scope:"models" help:"tasks to run (default: all that the models serve)"`
	Models      string        `key:"models" scope:"models" help:"a bundle, or a folder of them (default: the starter models)"`
	Device      string        `key:"device" scope:"models" help:"cpu or cuda"`
	Workers     int           `key:"workers" scope:"models" help:"batches run at once; the default is one for each core"`
	BatchTokens int           `key:"batch_tokens" scope:"models" help:"most tokens in a batch, padding included"`
	BatchWait   time.Duration `key:"batch_wait" scope:"models" help:"longest that a row waits for a fuller batch while a worker is idle"`
	ONNXRuntime string        `key:"onnxruntime" scope:"models" help:"ONNX Runtime's shared library (default: the one built with Suasion)"`
}

// Defaults gives the settings that apply when nothing else is said.
func Defaults() Settings {
	return Settings{
		Brokers:           []string{"localhost:9092"},
		Topic:             "posts",
		Group:             "suasion",
		OutputPrefix:      "suasion",
		DrainTimeout:      consumer.DefaultDrainTimeout,
		OffsetUnit:        string(text.CodePoint),
		DiscourseMinWords: 100,
		MaxRecordBytes:    2 << 20,
		MaxTextBytes:      256 << 10,
		Device:            string(model.CPU),
		Workers:           runtime.GOMAXPROCS(0), // which follows a container's CPU quota
		BatchTokens:       256,
		BatchWait:         2 * time.Millisecond,
	}
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

func (s *Settings) validate() error {
	var faults []error
	require := func(ok bool, key string, value any, rule string) {
		if !ok {
			faults = append(faults, fmt.Errorf("setting %s is %q: it must be %s", key, fmt.Sprint(value), rule))
		}
	}
	require(len(s.Brokers) > 0, "brokers", "", "at least one host:port")
	for _, broker := range s.Brokers {
		require(isHostPort(broker), "brokers", broker, "host:port, such as localhost:9092")
	}
	const topicRule = "letters, digits, dots, hyphens and underscores"
	require(topicName.MatchString(s.Topic), "topic", s.Topic, topicRule)
	require(topicName.MatchString(s.OutputPrefix), "output_prefix", s.OutputPrefix, topicRule)
	suffix, prefixed := strings.CutPrefix(s.Topic, s.OutputPrefix+".")
	require(!prefixed || suffix != "dead" && task.Named(suffix) == nil, "topic", s.Topic, "none of the output topics, or results would be read as posts")
	require(s.Group != "", "group", s.Group, "a name")
	require(s.DrainTimeout > 0 && s.DrainTimeout <= consumer.MaxDrainTimeout, "drain_timeout", s.DrainTimeout, "above 0s and at most "+consumer.MaxDrainTimeout.String())

	require(slices.Contains(text.Units, text.Unit(s.OffsetUnit)), "offset_unit", s.OffsetUnit, "codepoint, utf16 or byte")
	require(s.DiscourseMinWords >= 0, "discourse_min_words", s.DiscourseMinWords, "0 or more")
	require(s.MaxRecordBytes > 0, "max_record_bytes", s.MaxRecordBytes, "positive")
	require(s.MaxTextBytes > 0, "max_text_bytes", s.MaxTextBytes, "positive")

	for _, name := range s.Tasks {
		require(task.Named(name) != nil, "tasks", name, "among "+strings.Join(task.Names(task.All), ", "))
	}
	require(slices.Contains([]model.Device{model.CPU, model.CUDA}, model.Device(s.Device)), "device", s.Device, "cpu or cuda")
	require(s.Workers > 0 && s.Workers <= 1024, "workers", s.Workers, "from 1 to 1024")
	require(s.BatchTokens > 0, "batch_tokens", s.BatchTokens, "positive")
	require(s.BatchWait >= 0 && s.BatchWait <= time.Second, "batch_wait", s.BatchWait, "from 0s to 1s")
	return errors.Join(faults...)
}

func isHostPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	number, _ := strconv.ParseUint(port, 10, 32)
	return err == nil && host != "" && !strings.ContainsAny(host, "/ ") && number > 0 && number <= 65535
}
