package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/extract"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline/record"
)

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
	require(record.IsTopicName(s.OutputPrefix), "output_prefix", s.OutputPrefix, topicRule)
	require(len(s.Topics) > 0, "topic", "", "at least one topic")
	for _, topic := range s.Topics {
		require(record.IsTopicName(topic), "topic", topic, topicRule)
		suffix, prefixed := strings.CutPrefix(topic, s.OutputPrefix+".")
		require(!prefixed || suffix != record.DeadLetters && suffix != record.SkippedList && task.Named(suffix) == nil, "topic", topic, "none of the output topics, or results would be read as posts")
	}
	require(s.Group != "", "group", s.Group, "a name")
	require(s.DrainTimeout > 0 && s.DrainTimeout <= consumer.MaxDrainTimeout, "drain_timeout", s.DrainTimeout, "above 0s and at most "+consumer.MaxDrainTimeout.String())

	require(s.ConnectWait >= 0, "connect_wait", s.ConnectWait, "0s or more")

	require((s.TLSCertFile == "") == (s.TLSKeyFile == ""), "tls_key_file", s.TLSKeyFile, "given together with tls_cert_file")
	hasPassword := s.SASLPassword != "" || s.SASLPasswordFile != ""
	if s.SASLMechanism != "" || s.SASLUsername != "" || hasPassword {
		known := slices.Contains(cluster.Mechanisms, strings.ToLower(s.SASLMechanism))
		require(known, "sasl_mechanism", s.SASLMechanism, "plain, scram-sha-256 or scram-sha-512 when there are SASL settings")
		require(s.SASLUsername != "", "sasl_username", "", "given for SASL")
		require(s.SASLPassword != "" || s.SASLPasswordFile != "", "sasl_password_file", "", "given for SASL, unless SUASION_SASL_PASSWORD is")
		require(s.SASLPassword == "" || s.SASLPasswordFile == "", "sasl_password_file", s.SASLPasswordFile, "left out when SUASION_SASL_PASSWORD is set")
	}

	if s.Listen != "" {
		_, port, _ := net.SplitHostPort(s.ListenAddress())
		_, err := strconv.ParseUint(port, 10, 16)
		require(err == nil, "listen", s.Listen, "a port, or host:port")
	}
	require(s.StallTimeout > 0, "stall_timeout", s.StallTimeout, "above 0s")

	_, knownPreset := extract.Presets[s.Preset]
	require(knownPreset, "preset", s.Preset, "among "+strings.Join(extract.PresetNames(), ", "))
	if _, err := extract.NewExtractor(extract.Options{Shape: s.Shape()}); err != nil {
		faults = append(faults, err)
	}
	if address, err := url.Parse(s.SchemaRegistry); s.SchemaRegistry != "" {
		// Not quoted, since it may hold a password.
		if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || strings.Contains(s.SchemaRegistry, "@") {
			faults = append(faults, errors.New("setting schema_registry must be an http or https URL, with no user name or password in it"))
		}
	}
	require(s.Languages == "en" || s.Languages == "any", "languages", s.Languages, "en or any")
	require(slices.Contains(text.Units, text.Unit(s.OffsetUnit)), "offset_unit", s.OffsetUnit, "codepoint, utf16 or byte")
	require(s.DiscourseMinWords >= 0, "discourse_min_words", s.DiscourseMinWords, "0 or more")
	require(s.MaxRecordBytes > 0, "max_record_bytes", s.MaxRecordBytes, "positive")
	require(s.MaxTextBytes > 0, "max_text_bytes", s.MaxTextBytes, "positive")

	for _, name := range s.Tasks {
		require(task.Named(name) != nil, "tasks", name, "among "+strings.Join(task.Names(task.All), ", "))
	}
	require(s.Device == CPU || s.Device == CUDA, "device", s.Device, "cpu or cuda")
	require(len(s.GPUs) > 0, "gpus", "", "at least one number")
	for i, gpu := range s.GPUs {
		_, err := strconv.ParseUint(gpu, 10, 8)
		require(err == nil && !slices.Contains(s.GPUs[:i], gpu), "gpus", gpu, "numbers from 0 up, each once")
	}
	require(s.Device != CPU || slices.Equal(s.GPUs, Defaults().GPUs), "gpus", strings.Join(s.GPUs, ","), "left out unless device is cuda")
	require(s.Workers >= 0 && s.Workers <= 1024, "workers", s.Workers, "from 1 to 1024, or 0 for the default")
	require(s.BatchTokens >= 0 && s.BatchTokens <= 1<<18, "batch_tokens", s.BatchTokens, "from 1 to 262144, or 0 for the default")
	require(s.CachePosts >= 0, "cache_posts", s.CachePosts, "0 or more")
	require(s.BatchWait >= 0 && s.BatchWait <= time.Second, "batch_wait", s.BatchWait, "from 0s to 1s")
	return errors.Join(faults...)
}

func isHostPort(address string) bool {
	host, port, err := net.SplitHostPort(address)
	number, _ := strconv.ParseUint(port, 10, 32)
	return err == nil && host != "" && !strings.ContainsAny(host, "/ ") && number > 0 && number <= 65535
}
