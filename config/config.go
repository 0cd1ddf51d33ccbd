// Package config holds the settings as plain data, with their defaults. It
// imports neither Kafka nor cgo, so any package may use it.
package config

import "time"

// The values of the device setting.
const (
	CPU  = "cpu"
	CUDA = "cuda"
)

// The defaults and limits that the pipeline, the consumer and the producer share with the settings.
const (
	DefaultMaxRecordBytes    = 2 << 20
	DefaultMaxTextBytes      = 256 << 10
	DefaultDiscourseMinWords = 100
	DefaultCompression       = "gzip"
	DefaultMaxRequestBytes   = 64 << 20
	DefaultDrainTimeout      = 20 * time.Second
	MaxDrainTimeout          = 25 * time.Second
)

// Compressions lists the values of the compression setting.
var Compressions = []string{"gzip", "zstd", "lz4", "snappy", "none"}

// Settings is every setting. A field's key is its name in the YAML file; its
// environment variable is SUASION_ and the key in capitals, and its flag is the key with hyphens.
type Settings struct {
	Brokers         []string      `key:"brokers" scope:"kafka" help:"Kafka brokers, as host:port"`
	Topics          []string      `key:"topic" scope:"kafka" help:"input topics"`
	Group           string        `key:"group" scope:"kafka" help:"consumer group; a new one starts at the earliest offset"`
	GroupInstanceID string        `key:"group_instance_id" scope:"kafka" help:"makes run a static member of its group, so that a restart within 30s causes no rebalance; each process needs its own"`
	OutputPrefix    string        `key:"output_prefix" scope:"kafka" help:"output topics are PREFIX.TASK, PREFIX.flagged, PREFIX.skipped and PREFIX.dead"`
	CreateTopics    bool          `key:"create_topics" scope:"kafka" help:"create missing output topics, with the first input topic's partition count, compacted so that tombstones erase, and with no longer retention than the input's"`
	IDFromKey       bool          `key:"id_from_key" scope:"kafka" help:"take a post's id from the record's key"`
	CopyHeaders     []string      `key:"copy_headers" scope:"kafka" help:"input headers to copy to the output"`
	Rack            string        `key:"rack" scope:"kafka" help:"this process's rack or zone, as in broker.rack; brokers with a replica selector then serve it from the nearest replica"`
	ConnectWait     time.Duration `key:"connect_wait" scope:"kafka" help:"how long to wait at the start for a broker that cannot be reached"`
	DrainTimeout    time.Duration `key:"drain_timeout" scope:"kafka" help:"time to finish work in flight at a stop or a rebalance; at most 25s"`

	Compression     string `key:"compression" scope:"kafka" help:"codec for the output: gzip, which every client reads, or zstd, lz4, snappy or none"`
	MaxRequestBytes int    `key:"max_request_bytes" scope:"kafka" help:"largest write that the brokers read; give 1046528 for Azure Event Hubs. Only a single large message takes a request past 1 MB"`

	TLS              bool   `key:"tls" scope:"kafka" help:"connect with TLS; any of the TLS files implies it"`
	TLSCAFile        string `key:"tls_ca_file" scope:"kafka" help:"PEM certificates to trust instead of the system's"`
	TLSCertFile      string `key:"tls_cert_file" scope:"kafka" help:"PEM client certificate, for mutual TLS; read again for each connection"`
	TLSKeyFile       string `key:"tls_key_file" scope:"kafka" help:"PEM key of the client certificate, unencrypted"`
	SASLMechanism    string `key:"sasl_mechanism" scope:"kafka" help:"plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam; without TLS, plain and oauthbearer send the password or token in the clear"`
	SASLUsername     string `key:"sasl_username" scope:"kafka" help:"SASL user name"`
	SASLPasswordFile string `key:"sasl_password_file" scope:"kafka" help:"file that holds the SASL password; or set SUASION_SASL_PASSWORD"`
	// SASLPassword has no scope, and so no flag: anyone on the host can read a command line.
	SASLPassword string `key:"sasl_password"`

	OAuthTokenURL         string   `key:"oauth_token_url" scope:"kafka" help:"token endpoint for oauthbearer's client credentials; https, or http on loopback"`
	OAuthClientID         string   `key:"oauth_client_id" scope:"kafka" help:"client id for the token endpoint"`
	OAuthClientSecretFile string   `key:"oauth_client_secret_file" scope:"kafka" help:"file that holds the client secret; or set SUASION_OAUTH_CLIENT_SECRET"`
	OAuthClientSecret     string   `key:"oauth_client_secret"`
	OAuthScopes           []string `key:"oauth_scopes" scope:"kafka" help:"scopes to ask the token endpoint for"`
	OAuthAudience         string   `key:"oauth_audience" scope:"kafka" help:"audience to ask the token endpoint for, if it needs one"`
	OAuthCAFile           string   `key:"oauth_ca_file" scope:"kafka" help:"PEM certificates to trust for the token endpoint"`
	OAuthTokenFile        string   `key:"oauth_token_file" scope:"kafka" help:"file that holds a token for oauthbearer, in place of a token endpoint; read again for each login"`
	OAuthExtensions       []string `key:"oauth_extensions" scope:"kafka" help:"SASL extensions to send with the token, as key=value"`
	AWSRegion             string   `key:"aws_region" scope:"kafka" help:"the cluster's region, for aws-msk-iam, which implies TLS"`

	Listen       string        `key:"listen" scope:"monitoring" help:"port for /metrics, /healthz and /readyz; on loopback unless a host is named, as in 0.0.0.0:9090"`
	StallTimeout time.Duration `key:"stall_timeout" scope:"monitoring" help:"time without progress after which /healthz fails"`

	BearerTokenFile string `key:"bearer_token_file" scope:"serving" help:"file that holds the token that callers must send; or set SUASION_BEARER_TOKEN"`
	BearerToken     string `key:"bearer_token"`
	MaxBodyBytes    int    `key:"max_body_bytes" scope:"serving" help:"a larger request gets 413"`
	MaxArrayLength  int    `key:"max_array_length" scope:"serving" help:"a request with more records gets 413"`
	MaxRequests     int    `key:"max_requests" scope:"serving" help:"requests that may wait or be scored at once; one more gets 429"`

	Preset            string   `key:"preset" scope:"posts" help:"the records' shape: bluesky, mastodon, reddit, x or plain (default: Suasion's own JSON)"`
	InputText         []string `key:"input_text" scope:"posts" help:"fields that hold the text, to be joined (default: the preset's, or text)"`
	InputID           string   `key:"input_id" scope:"posts" help:"field that holds the id, or a template such as {a}/{b}; once set, a post without it fails (default: the preset's, or id)"`
	InputKeyID        string   `key:"input_key_id" scope:"kafka" help:"field that holds the id, in a key that is JSON or Avro (default: the whole key)"`
	InputLanguage     string   `key:"input_language" scope:"posts" help:"field that holds a language tag, or a list of them (default: the preset's, or lang)"`
	InputPreviousText string   `key:"input_previous_text" scope:"posts" help:"field that holds the text before an edit (default: the preset's, or previous_text)"`
	InputSkipWhen     []string `key:"input_skip_when" scope:"posts" help:"rules for records that are not posts"`
	InputDeletedWhen  []string `key:"input_deleted_when" scope:"posts" help:"rules for deletions"`
	InputEditedWhen   []string `key:"input_edited_when" scope:"posts" help:"rules for edits"`
	InputEditHistory  string   `key:"input_edit_history" scope:"posts" help:"field that lists the ids of all a post's versions, oldest first, where an edit has a new id"`

	InputAuthor              string   `key:"input_author" scope:"posts" help:"field that names the author, or a template such as {a}/{b}; messages carry it as author (default: the preset's, or none)"`
	InputAccountRemovedWhen  []string `key:"input_account_removed_when" scope:"posts" help:"rules for an account's deletion or takedown"`
	InputAccountHiddenWhen   []string `key:"input_account_hidden_when" scope:"posts" help:"rules for an account that is out of view for now"`
	InputAccountRestoredWhen []string `key:"input_account_restored_when" scope:"posts" help:"rules for an account that is back"`

	SchemaRegistry             string `key:"schema_registry" scope:"kafka" help:"URL of the Schema Registry, for Avro"`
	SchemaRegistryCAFile       string `key:"schema_registry_ca_file" scope:"kafka" help:"PEM certificates to trust for the registry"`
	SchemaRegistryUsername     string `key:"schema_registry_username" scope:"kafka" help:"user name for the registry"`
	SchemaRegistryPasswordFile string `key:"schema_registry_password_file" scope:"kafka" help:"file that holds its password; or set SUASION_SCHEMA_REGISTRY_PASSWORD"`
	SchemaRegistryPassword     string `key:"schema_registry_password"`

	Languages         string   `key:"languages" scope:"posts" help:"en skips posts in other languages; any scores them all"`
	CopyFields        []string `key:"copy_fields" scope:"posts" help:"input fields to copy to the output, as dotted paths"`
	OffsetUnit        string   `key:"offset_unit" scope:"posts" help:"what span offsets count: codepoint, utf16 or byte"`
	DiscourseMinWords int      `key:"discourse_min_words" scope:"posts" help:"fewest words for discourse, and for any other task that applies to long texts"`
	MaxRecordBytes    int      `key:"max_record_bytes" scope:"posts" help:"larger records fail"`
	MaxTextBytes      int      `key:"max_text_bytes" scope:"posts" help:"longer texts fail"`

	FlagAbove  string  `key:"flag_above" scope:"posts" help:"publish each post of at least this priority, from 0 to 1, to PREFIX.flagged; score prints only those (default: off)"`
	Weights    ByLabel `key:"weight" scope:"models" help:"how much a label counts towards priority, from 0 to 100; repeatable (default: the bundle's, or 1)"`
	Thresholds ByLabel `key:"threshold" scope:"models" help:"lowest score at which a label and its spans are given; repeatable (default: the bundle's)"`

	Tasks       []string      `key:"tasks" scope:"models" help:"tasks to run, such as techniques, spans, discourse and plausibility (default: all that the models serve)"`
	Models      []string      `key:"models" scope:"models" help:"bundles, or folders of them, to run side by side; starter names the starter models (default: the starter models)"`
	Screen      bool          `key:"screen" scope:"models" help:"let a small first model answer for plainly harmless texts; --screen=false runs the main model on every text"`
	Device      string        `key:"device" scope:"models" help:"cpu, or cuda, which needs a build with DEVICE=cuda and never falls back to the CPU"`
	GPUs        []string      `key:"gpus" scope:"models" help:"numbers of the GPUs to use with cuda; each holds all the models"`
	Workers     int           `key:"workers" scope:"models" help:"number of concurrent batches, on the CPU or on each GPU (default: one for each core of the machine or of the container's quota, or two for each GPU)"`
	BatchTokens int           `key:"batch_tokens" scope:"models" help:"most tokens in a batch; a longer sequence runs alone (default: 256, or 16384 on a GPU)"`
	CachePosts  int           `key:"cache_posts" scope:"models" help:"recent texts whose answers are kept, at most 2 KiB each; 0 turns it off"`
	BatchWait   time.Duration `key:"batch_wait" scope:"models" help:"longest that a sequence waits for a fuller batch while a worker is idle (default: 0s)"`
	ONNXRuntime string        `key:"onnxruntime" scope:"models" help:"ONNX Runtime's shared library (default: the one built with Suasion)"`
}

// Defaults gives the settings that apply when nothing else is said.
func Defaults() Settings {
	return Settings{
		Brokers:           []string{"localhost:9092"},
		Topics:            []string{"posts"},
		Group:             "suasion",
		OutputPrefix:      "suasion",
		CopyHeaders:       []string{"traceparent", "tracestate"},
		ConnectWait:       30 * time.Second,
		StallTimeout:      2 * time.Minute,
		DrainTimeout:      DefaultDrainTimeout,
		Compression:       DefaultCompression,
		MaxRequestBytes:   DefaultMaxRequestBytes,
		MaxBodyBytes:      4 << 20,
		MaxArrayLength:    1000,
		MaxRequests:       512,
		Languages:         "en",
		OffsetUnit:        "codepoint",
		DiscourseMinWords: DefaultDiscourseMinWords,
		MaxRecordBytes:    DefaultMaxRecordBytes,
		MaxTextBytes:      DefaultMaxTextBytes,
		Screen:            true,
		Device:            CPU,
		GPUs:              []string{"0"},
		CachePosts:        10_000,
	}
}
