package cluster

import (
	"context"
	"net"
	"time"
)

// session is a logged-in connection that outlives its SASL session, which
// kafka-go's own connections do not: a broker hangs up on the first request
// after the expiry. Between two requests, a session that is due moves to a new
// socket with a new login. Logging in again on the old socket would fail
// whenever new credentials name another principal, as those of an AWS role can.
//
// It carries one request at a time, and each must have a response. Only Close
// may be called concurrently.
type session struct {
	socket
	cluster  *Cluster
	address  string
	lifetime context.Context
	end      context.CancelFunc
	deadline time.Time
	// requesting is true from a request's first byte until its response is awaited.
	requesting bool
}

// socket is a connection with one login. Its times are zero if that never expires.
type socket struct {
	net.Conn
	renewAt, usableUntil time.Time
}

// dial connects and logs in within ctx. The connection is cut when lifetime ends.
func (c *Cluster) dial(ctx, lifetime context.Context, address string) (net.Conn, error) {
	s := &session{cluster: c, address: address}
	s.lifetime, s.end = context.WithCancel(lifetime)
	var err error
	if s.socket, err = s.open(ctx); err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

func (s *session) open(ctx context.Context) (socket, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := connect(ctx, s.lifetime, s.address, s.cluster.tls)
	if err != nil || s.cluster.sasl == nil {
		return socket{Conn: conn}, err
	}
	started := time.Now()
	var valid time.Duration
	err = prepare(ctx, conn, func() (err error) {
		valid, err = s.cluster.login(ctx, conn)
		return err
	})
	if err != nil {
		return socket{}, err
	}
	if valid <= 0 {
		return socket{Conn: conn}, nil
	}
	// The margin is for a request that the broker reads late.
	return socket{conn, started.Add(valid / 4 * 3), started.Add(valid / 10 * 9)}, nil
}

// renew keeps the old login for as long as it lasts if no new one can be had.
func (s *session) renew() error {
	next, err := s.open(s.lifetime)
	if err != nil {
		if left := time.Until(s.usableUntil); left > 0 {
			s.renewAt = time.Now().Add(min(left, time.Second))
			return nil
		}
		return err
	}
	_ = s.Conn.Close()
	s.socket = next
	return s.SetDeadline(s.deadline)
}

func (s *session) Write(p []byte) (int, error) {
	if !s.requesting {
		if !s.renewAt.IsZero() && time.Now().After(s.renewAt) {
			if err := s.renew(); err != nil {
				return 0, err
			}
		}
		s.requesting = true
	}
	return s.Conn.Write(p)
}

func (s *session) Read(p []byte) (int, error) {
	s.requesting = false
	return s.Conn.Read(p)
}

func (s *session) SetDeadline(t time.Time) error {
	s.deadline = t
	return s.Conn.SetDeadline(t)
}

func (s *session) Close() error {
	s.end()
	return nil
}
