// Package broker runs a Kafka-compatible broker inside the process, for trials
// and tests. It listens on loopback only and has neither replication nor
// authentication, so it is no place for data that matters.
package broker

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"syscall"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/suasion/suasion/pipeline/record"
)

// DefaultPartitions is the size of a new topic unless Options gives another.
const DefaultPartitions = 4

// Options configures a broker. The zero value is usable.
type Options struct {
	// Port is the loopback port to listen on. Zero picks a free one.
	Port int
	// DataDir keeps records and group offsets across restarts. Without it
	// they are held in memory, which grows with every record.
	DataDir string
	// Topics are made at the start, unless DataDir already holds them.
	// Using a topic never creates it.
	Topics []string
	// Configs gives topics their settings, by the topic's name.
	Configs map[string]map[string]string
	// Partitions is the size of each topic made. Zero means DefaultPartitions.
	Partitions int
}

func (o Options) validate() error {
	if o.Port < 0 || o.Port > math.MaxUint16 {
		return fmt.Errorf("port %d is not between 0 and %d", o.Port, math.MaxUint16)
	}
	if o.Partitions < 0 || o.Partitions > math.MaxInt32 {
		return fmt.Errorf("a topic cannot have %d partitions", o.Partitions)
	}
	for _, topic := range o.Topics {
		if !record.IsTopicName(topic) { // kfake takes any
			return fmt.Errorf("%q is not a legal topic name: use up to 249 letters, digits, dots, underscores and hyphens", topic)
		}
	}
	return nil
}

// Broker is a running embedded broker.
type Broker struct {
	fake   *kfake.Cluster
	addr   string
	unlock func()
}

// Start returns once the broker accepts connections and its topics exist.
func Start(options Options) (*Broker, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if options.Partitions == 0 {
		options.Partitions = DefaultPartitions
	}

	settings := []kfake.Opt{kfake.Ports(options.Port), kfake.DefaultNumPartitions(options.Partitions)}
	unlock := func() {}
	if options.DataDir != "" {
		var err error
		if unlock, err = lockDataDir(options.DataDir); err != nil {
			return nil, err
		}
		settings = append(settings, kfake.DataDir(options.DataDir))
	}

	fake, err := kfake.NewCluster(settings...)
	if err != nil {
		unlock()
		if errors.Is(err, syscall.EADDRINUSE) {
			return nil, fmt.Errorf("port %d is already in use: stop what listens there, or choose another port", options.Port)
		}
		return nil, fmt.Errorf("starting the embedded broker: %w", err)
	}

	b := &Broker{fake: fake, addr: fake.ListenAddrs()[0], unlock: sync.OnceFunc(unlock)}
	// kfake's own seeding is passed over whenever DataDir holds any state.
	for _, topic := range options.Topics {
		if fake.TopicInfo(topic) != nil {
			continue
		}
		if err := fake.CreateTopic(topic, int32(options.Partitions), options.Configs[topic]); err != nil {
			b.Close()
			return nil, fmt.Errorf("creating topic %q: %w", topic, err)
		}
	}
	return b, nil
}

// Addr is the host:port that clients connect to.
func (b *Broker) Addr() string { return b.addr }

// Fake exposes the underlying server, so that tests can inject faults.
func (b *Broker) Fake() *kfake.Cluster { return b.fake }

// Close saves the state to DataDir, if there is one, and drops every client.
// It may be called more than once.
func (b *Broker) Close() {
	b.fake.Close()
	b.unlock()
}
