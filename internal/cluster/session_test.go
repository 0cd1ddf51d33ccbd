package cluster_test

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
)

// The embedded broker states a session's life but does not enforce it. The delivery suite has Apache Kafka do that.
func TestAConnectionLogsInAgainAndReportsARefusalOnlyWhenItsSessionEnds(t *testing.T) {
	t.Parallel()
	const life = 2 * time.Second
	fake := startBroker(t, append([]kfake.Opt{kfake.BrokerConfigs(map[string]string{"connections.max.reauth.ms": "2000"})}, requiringSASL...)...)
	var revoked atomic.Bool
	fake.ControlKey(kmsg.SASLAuthenticate.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		if !revoked.Load() {
			return nil, nil, false
		}
		response := r.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		response.ErrorCode = kerr.SaslAuthenticationFailed.Code
		return response, nil, true
	})
	conn, err := connect(t, login("plain", password), fake.ListenAddrs()[0]).DialCoordinator(kafkatest.Context(t), "readers")
	kafkatest.Must(t, err)
	defer func() { _ = conn.Close() }()

	var renewed time.Time
	first := conn.LocalAddr().String()
	kafkatest.Eventually(t, func() (any, bool) {
		renewed = time.Now()
		_, err := conn.RoundTrip(new(apiversions.Request))
		kafkatest.Must(t, err)
		return "the first socket", conn.LocalAddr().String() != first
	})

	revoked.Store(true)
	kafkatest.Eventually(t, func() (any, bool) {
		_, err = conn.RoundTrip(new(apiversions.Request))
		return "no refusal", err != nil
	})
	if lasted := time.Since(renewed); !errors.Is(err, kafka.SASLAuthenticationFailed) || lasted < life/10*9 {
		t.Errorf("got %v after %s", err, lasted)
	}
}

func TestARefusedLoginIsNotCalledUnreachable(t *testing.T) {
	t.Parallel()
	address := startBroker(t, requiringSASL...).ListenAddrs()[0]
	for _, mechanism := range []string{"plain", "scram-sha-512"} {
		err := connect(t, login(mechanism, "hunter3"), closedPort(t).String(), address).RequireTopics(kafkatest.Context(t), "posts")
		if err == nil || !strings.HasPrefix(err.Error(), "cannot log in to Kafka at "+address) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMetadataIsAskedOnlyForTheTopicsInUse(t *testing.T) {
	t.Parallel()
	fake := startBroker(t)
	fake.ControlKey(kmsg.Metadata.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		topics := r.(*kmsg.MetadataRequest).Topics
		if topics == nil || slices.ContainsFunc(topics, func(topic kmsg.MetadataRequestTopic) bool { return *topic.Topic != "out.spans" }) {
			t.Errorf("asked for %d topics, where none means all", len(topics))
		}
		return nil, nil, false
	})
	c := connect(t, cluster.Security{}, fake.ListenAddrs()[0])

	_, err := c.Client().OffsetFetch(kafkatest.Context(t), &kafka.OffsetFetchRequest{GroupID: "readers"})
	kafkatest.Must(t, err)
	publishAndConsume(t, c, fake)
}
