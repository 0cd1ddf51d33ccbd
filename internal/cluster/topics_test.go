package cluster_test

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

func requirePosts(t *testing.T, brokers ...string) error {
	c := cluster.New(brokers)
	defer c.Close()
	return c.RequireTopics(kafkatest.Context(t), "posts")
}

// closedPort returns an address that refuses connections. Its port is one end of
// an open connection, so that no other process can start to listen there.
func closedPort(t *testing.T) *net.TCPAddr {
	conn, err := net.Dial("tcp", serve(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }))
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr().(*net.TCPAddr)
}

func serve(t *testing.T, talk func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				talk(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func TestExistingTopicsPassEvenWithOneBootstrapAddressDown(t *testing.T) {
	k := kafkatest.Start(t, 1, "posts")
	kafkatest.Must(t, requirePosts(t, closedPort(t).String(), k.Addr()))
}

func TestMissingTopicsAreAllNamedAndNoneIsRequested(t *testing.T) {
	k := kafkatest.Start(t, 1, "posts")
	k.Fake().ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if request.(*kmsg.MetadataRequest).AllowAutoTopicCreation {
			t.Error("the broker was asked to create topics")
		}
		return nil, nil, false
	})

	err := k.Cluster.RequireTopics(kafkatest.Context(t), "psots", "posts", "out.dead", "psots")

	kafkatest.WantError(t, err, `"out.dead", "psots"`, k.Addr(), "create")
	missing, ok := errors.AsType[*cluster.MissingTopicsError](err)
	if !ok || !slices.Equal(missing.Topics, []string{"out.dead", "psots"}) || !cluster.IsPermanent(err) {
		t.Errorf("got %#v", err)
	}
}

func TestATopicMadeAMomentAgoIsFound(t *testing.T) {
	k := kafkatest.Start(t, 1)
	_, err := k.Cluster.Partitions(kafkatest.Context(t), "posts")
	kafkatest.WantError(t, err, `topic "posts" does not exist`)

	kafkatest.Must(t, k.Fake().CreateTopic("posts", 1, nil))

	kafkatest.Must(t, k.Cluster.RequireTopics(kafkatest.Context(t), "posts"))
	if _, err := k.Cluster.Partitions(kafkatest.Context(t), "posts"); cluster.IsPermanent(err) {
		t.Errorf("a stale cache gave a permanent error: %v", err)
	}
}

func TestAForbiddenTopicIsNotCalledMissing(t *testing.T) {
	k := kafkatest.Start(t, 1, "posts")
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Topic: "posts", Err: kerr.TopicAuthorizationFailed, Count: -1})

	kafkatest.WantError(t, requirePosts(t, k.Addr()), `"posts"`, "Authorization Failed")
}

func TestUnreachableBrokersAreNamedWithTheCause(t *testing.T) {
	first, second := closedPort(t).String(), closedPort(t).String()

	err := requirePosts(t, first, second)

	kafkatest.WantError(t, err, first, second, "connection refused")
	if cluster.IsPermanent(err) {
		t.Error("an outage counts as permanent")
	}
}

func TestNoAddressIsAnError(t *testing.T) {
	kafkatest.WantError(t, requirePosts(t), "no Kafka broker address")
}

func TestSomethingElseOnThePortIsRecognised(t *testing.T) {
	saying := func(greeting string) func(net.Conn) {
		return func(conn net.Conn) {
			_, _ = io.WriteString(conn, greeting)
			_, _ = io.Copy(io.Discard, conn)
		}
	}
	for name, test := range map[string]struct {
		talk func(net.Conn)
		want string
	}{
		"a web server":      {saying("HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n"), "not as a Kafka broker"},
		"an HTTP/2 server":  {saying("\x00\x00\x06\x04\x00\x00\x00\x00\x00\x00\x05\x00\x00\x40\x00"), "not as a Kafka broker"},
		"a TLS server":      {saying("\x15\x03\x03\x00\x02\x02\x50"), "answered in TLS"},
		"a silent server":   {saying(""), "no answer"},
		"one that hangs up": {func(net.Conn) {}, "closed the connection"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := serve(t, test.talk)
			kafkatest.WantError(t, requirePosts(t, address), address, test.want)
		})
	}
}

func TestAnUnreachableAdvertisedAddressIsNamed(t *testing.T) {
	k := kafkatest.Start(t, 1, "posts")
	elsewhere := closedPort(t)
	k.Fake().ControlKey(kmsg.Metadata.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		response := request.ResponseKind().(*kmsg.MetadataResponse)
		response.Brokers = []kmsg.MetadataResponseBroker{{Host: "127.0.0.1", Port: int32(elsewhere.Port)}}
		return response, nil, true
	})

	kafkatest.WantError(t, requirePosts(t, k.Addr()), k.Addr(), strconv.Itoa(elsewhere.Port), "advertised.listeners", "connection refused")
}

func TestACancelledCheckSaysSo(t *testing.T) {
	k := kafkatest.Start(t, 1, "posts")
	stalled, _ := k.Stall(kmsg.Metadata)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-stalled
		cancel()
	}()

	if err := k.Cluster.RequireTopics(ctx, "posts"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
