package rig

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Link is a network that a test can break, between a service and plain-text
// brokers. It has a port for each broker, and rewrites the brokers' answers so
// that its clients learn of no other way to them.
type Link struct {
	// Brokers is what to give the service in place of the real addresses.
	Brokers []string
	// rewrite swaps addresses as they appear on the wire.
	rewrite *strings.Replacer

	mu sync.Mutex
	// connected ends at each cut, and takes the connections with it.
	connected  context.Context
	disconnect context.CancelFunc
	down       bool
	// writable is open while writes are held.
	writable chan struct{}
	requests map[kmsg.Key]int
}

// NewLink returns a working link to the brokers, which is closed when the test ends.
func NewLink(t *testing.T, brokers []string) *Link {
	t.Helper()
	l := &Link{writable: make(chan struct{}), requests: map[kmsg.Key]int{}}
	l.connected, l.disconnect = context.WithCancel(context.Background())
	close(l.writable)
	t.Cleanup(func() { l.Sever() })

	var listeners []net.Listener
	var swaps []string
	for _, broker := range brokers {
		listener, err := net.Listen("tcp", address(0))
		Must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		listeners, l.Brokers = append(listeners, listener), append(l.Brokers, listener.Addr().String())
		swaps = append(swaps, onTheWire(broker), onTheWire(listener.Addr().String()))
	}
	l.rewrite = strings.NewReplacer(swaps...)
	for i, listener := range listeners {
		go l.accept(listener, brokers[i])
	}
	return l
}

// onTheWire gives a host and its port as every version of Metadata and FindCoordinator encodes them.
func onTheWire(hostPort string) string {
	parsed := netip.MustParseAddrPort(hostPort)
	return string(binary.BigEndian.AppendUint32([]byte(parsed.Addr().String()), uint32(parsed.Port())))
}

// Flag is the flag that sends a service through the link.
func (l *Link) Flag() string { return "--brokers=" + strings.Join(l.Brokers, ",") }

// Cut drops every connection, with whatever is on its way. New ones work.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.disconnect()
	l.connected, l.disconnect = context.WithCancel(context.Background())
}

// Sever drops every connection, and every new one until restore is called.
func (l *Link) Sever() (restore func()) {
	setDown := func(down bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.down = down
	}
	setDown(true)
	l.Cut()
	return func() { setDown(false) }
}

// HoldWrites keeps Produce requests back until release is called, while fetches,
// heartbeats and commits go on. A held request is lost if its sender hangs up.
func (l *Link) HoldWrites() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	writable := make(chan struct{})
	l.writable = writable
	return func() { close(writable) }
}

// Requests counts the requests of one kind that clients have sent, held ones included.
func (l *Link) Requests(key kmsg.Key) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.requests[key]
}

// AwaitHeartbeats measures time by the service's own clock: a member sends
// one a second, and has several chances to commit between two.
func (l *Link) AwaitHeartbeats(service *Service, count int) {
	service.t.Helper()
	enough := l.Requests(kmsg.Heartbeat) + count
	service.Await("heartbeats", func() bool { return l.Requests(kmsg.Heartbeat) >= enough })
}

func (l *Link) accept(listener net.Listener, broker string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go l.relay(client, broker)
	}
}

func (l *Link) relay(client net.Conn, brokerAddress string) {
	defer func() { _ = client.Close() }()
	l.mu.Lock()
	connected, down := l.connected, l.down
	l.mu.Unlock()
	if down {
		return
	}
	broker, err := net.Dial("tcp", brokerAddress)
	if err != nil {
		return
	}
	defer func() { _ = broker.Close() }()

	ctx, hangUp := context.WithCancel(connected)
	defer hangUp()
	// Kafka answers a connection's requests in order.
	asked := make(chan kmsg.Key, 64)
	requests := make(chan []byte, 64)
	go func() {
		defer hangUp()
		for frame := range frames(client) {
			select {
			case requests <- frame:
			case <-ctx.Done():
			}
		}
	}()
	go func() {
		defer hangUp()
		l.forwardRequests(ctx, requests, asked, broker)
	}()
	go func() {
		defer hangUp()
		l.forwardAnswers(broker, asked, client)
	}()
	<-ctx.Done()
}

func (l *Link) forwardRequests(ctx context.Context, requests <-chan []byte, asked chan<- kmsg.Key, broker io.Writer) {
	for {
		var frame []byte
		select {
		case frame = <-requests:
		case <-ctx.Done():
			return
		}
		key := kmsg.Key(binary.BigEndian.Uint16(frame[4:]))
		l.mu.Lock()
		l.requests[key]++
		writable := l.writable
		l.mu.Unlock()
		if key == kmsg.Produce {
			select {
			case <-writable:
			case <-ctx.Done():
				return
			}
		}
		asked <- key
		if _, err := broker.Write(frame); err != nil {
			return
		}
	}
}

func (l *Link) forwardAnswers(broker io.Reader, asked <-chan kmsg.Key, client io.Writer) {
	for frame := range frames(broker) {
		if key := <-asked; key == kmsg.Metadata || key == kmsg.FindCoordinator {
			frame = []byte(l.rewrite.Replace(string(frame)))
		}
		if _, err := client.Write(frame); err != nil {
			return
		}
	}
}

// frames yields each message with its length prefix, until the connection ends.
func frames(conn io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			var frame bytes.Buffer
			if _, err := io.CopyN(&frame, conn, 4); err != nil {
				return
			}
			if _, err := io.CopyN(&frame, conn, int64(binary.BigEndian.Uint32(frame.Bytes()))); err != nil || !yield(frame.Bytes()) {
				return
			}
		}
	}
}
