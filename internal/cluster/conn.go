package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
)

// connect opens a socket within ctx, and closes it when lifetime ends. TLS, if
// config is set, is applied here and not by kafka-go, so that conn sees through it.
func connect(ctx, lifetime context.Context, address string, config *tls.Config) (net.Conn, error) {
	if err := lifetime.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(lifetime, cancel)()

	dial := new(net.Dialer).DialContext
	if config != nil {
		dial = (&tls.Dialer{Config: config}).DialContext
	}
	socket, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	tcp := socket
	if encrypted, ok := socket.(*tls.Conn); ok {
		tcp = encrypted.NetConn()
	}
	// The kernel otherwise goes on sending a request after the socket is closed or
	// the process is killed, and delivers it whenever the network heals.
	_ = tcp.(*net.TCPConn).SetLinger(0)
	return &conn{Conn: socket, forget: context.AfterFunc(lifetime, func() { _ = tcp.Close() })}, nil
}

// prepare runs a new connection's first requests, and closes it if they fail or ctx ends first.
func prepare(ctx context.Context, conn net.Conn, requests func() error) error {
	finish := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err := requests(); !finish() || err != nil {
		_ = conn.Close()
		return cmp.Or(err, ctx.Err())
	}
	return nil
}

// conn checks that its peer speaks Kafka before kafka-go reads from it, as the
// decoder takes a web server's reply for an array and allocates gigabytes.
type conn struct {
	net.Conn
	forget  func() bool
	checked io.Reader
}

func (c *conn) Read(p []byte) (int, error) {
	if c.checked == nil {
		header, err := readFirstHeader(c.Conn)
		if err != nil {
			return 0, err
		}
		c.checked = io.MultiReader(bytes.NewReader(header), c.Conn)
	}
	return c.checked.Read(p)
}

func (c *conn) Close() error {
	c.forget()
	return c.Conn.Close()
}

// readFirstHeader relies on a connection's first response being small and
// repeating its request's correlation id, which kafka-go counts from one.
func readFirstHeader(r io.Reader) ([]byte, error) {
	const tlsAlert, maxFirstResponseBytes = "\x15\x03", 1 << 20

	header := make([]byte, 8)
	size, request := header[:4], header[4:]
	// Read in two steps, since a TLS alert is shorter than the whole header.
	if _, err := io.ReadFull(r, size); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(size, []byte(tlsAlert)) {
		return nil, errExpectTLS
	}
	if binary.BigEndian.Uint32(size) > maxFirstResponseBytes {
		return nil, errNotKafka
	}
	if _, err := io.ReadFull(r, request); err != nil {
		return nil, err
	}
	if binary.BigEndian.Uint32(request) != 1 {
		return nil, errNotKafka
	}
	return header, nil
}
