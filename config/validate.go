package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/pipeline/record"
)

// NoOutputTopic is the rule for an input topic.
const NoOutputTopic = "none of the output topics, or results would be read as posts"

// PriorityRule is the rule for flag_above.
const PriorityRule = "a priority, at least 0 and below 1; --flag-share of check and score finds the one for a share of posts"

// Faults collects what is wrong with settings, so that one error can name it all.
type Faults []error

// Require notes a fault unless ok. rule completes "it must be".
func (f *Faults) Require(ok bool, key string, value any, rule string) {
	if !ok {
		*f = append(*f, fmt.Errorf("setting %s is %q: it must be %s", key, fmt.Sprint(value), rule))
	}
}

// validate leaves to pipeline.Options.Validate the settings that become options as they are.
func (s *Settings) validate() error {
	var faults Faults
	require := faults.Require
	require(len(s.Brokers) > 0, "brokers", "", "at least one host:port")
	for _, broker := range s.Brokers {
		require(isHostPort(broker), "brokers", broker, "host:port, such as localhost:9092")
	}
	const topicRule = "letters, digits, dots, hyphens and underscores"
	require(record.IsTopicName(s.OutputPrefix), "output_prefix", s.OutputPrefix, topicRule)
	require(len(s.Topics) > 0, "topic", "", "at least one topic")
	outputs := append([]string{record.DeadLetters, record.SkippedList}, bundle.StandardTasks...)
	if s.LeastFlagged() != nil {
		outputs = append(outputs, record.Flagged)
	}
	for _, topic := range s.Topics {
		require(record.IsTopicName(topic), "topic", topic, topicRule)
		suffix, prefixed := strings.CutPrefix(topic, s.OutputPrefix+".")
		require(!prefixed || !slices.Contains(outputs, suffix), "topic", topic, NoOutputTopic)
	}
	require(s.Group != "", "group", s.Group, "a name")
	require(s.GroupInstanceID == "" || record.IsTopicName(s.GroupInstanceID), "group_instance_id", s.GroupInstanceID, topicRule)
	require(s.DrainTimeout > 0 && s.DrainTimeout <= MaxDrainTimeout, "drain_timeout", s.DrainTimeout, "above 0s and at most "+MaxDrainTimeout.String())

	require(s.ConnectWait >= 0, "connect_wait", s.ConnectWait, "0s or more")
	require(slices.Contains(Compressions, s.Compression), "compression", s.Compression, "gzip, zstd, lz4, snappy or none")
	require(s.MaxRequestBytes >= 16<<10, "max_request_bytes", s.MaxRequestBytes, "at least 16384")

	require((s.TLSCertFile == "") == (s.TLSKeyFile == ""), "tls_key_file", s.TLSKeyFile, "given together with tls_cert_file")
	s.validateSASL(&faults)

	if s.Listen != "" {
		_, port, _ := net.SplitHostPort(s.ListenAddress())
		_, err := strconv.ParseUint(port, 10, 16)
		require(err == nil, "listen", s.Listen, "a port, or host:port")
	}
	require(s.StallTimeout > 0, "stall_timeout", s.StallTimeout, "above 0s")
	require(s.MaxBodyBytes > 0 && s.MaxBodyBytes <= 1<<30, "max_body_bytes", s.MaxBodyBytes, "from 1 to 1073741824")
	require(s.MaxArrayLength > 0 && s.MaxArrayLength <= 1_000_000, "max_array_length", s.MaxArrayLength, "from 1 to 1000000")
	require(s.MaxRequests > 0 && s.MaxRequests <= 1_000_000, "max_requests", s.MaxRequests, "from 1 to 1000000")

	if address, err := url.Parse(s.SchemaRegistry); s.SchemaRegistry != "" {
		// Not quoted, since it may hold a password.
		if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || strings.Contains(s.SchemaRegistry, "@") {
			faults = append(faults, errors.New("setting schema_registry must be an http or https URL, with no user name or password in it"))
		}
	}
	require(s.FlagAbove == "" || s.FlagAbove == "off" || s.LeastFlagged() != nil, "flag_above", s.FlagAbove, PriorityRule)
	require(s.Languages == "en" || s.Languages == "any", "languages", s.Languages, "en or any")
	require(s.MaxRecordBytes > 0, "max_record_bytes", s.MaxRecordBytes, "positive")
	require(s.MaxTextBytes > 0, "max_text_bytes", s.MaxTextBytes, "positive")

	require(s.Device == CPU || s.Device == CUDA, "device", s.Device, "cpu or cuda")
	require(len(s.GPUs) > 0, "gpus", "", "at least one number")
	for _, gpu := range s.GPUs {
		_, err := strconv.ParseUint(gpu, 10, 8)
		require(err == nil, "gpus", gpu, "numbers from 0 up, each once")
	}
	require(s.Device != CPU || slices.Equal(s.GPUs, Defaults().GPUs), "gpus", strings.Join(s.GPUs, ","), "left out unless device is cuda")
	return errors.Join(faults...)
}

func isHostPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	number, _ := strconv.ParseUint(port, 10, 32)
	return err == nil && host != "" && !strings.ContainsAny(host, "/ ") && number > 0 && number <= 65535
}
