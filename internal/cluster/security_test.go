package cluster_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

const (
	user = "scorer"
	// Every password here starts with hunter, so that a leak is easy to find.
	password = "hunter2, with=signs"
)

var requiringSASL = []kfake.Opt{
	kfake.EnableSASL(),
	kfake.Superuser("PLAIN", user, password),
	kfake.Superuser("SCRAM-SHA-256", user, password),
	kfake.Superuser("SCRAM-SHA-512", user, password),
}

func startBroker(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1), kfake.SeedTopics(1, "posts", "out.spans")}, options...)...)
	kafkatest.Must(t, err)
	t.Cleanup(fake.Close)
	return fake
}

func connect(t *testing.T, security cluster.Security, brokers ...string) *cluster.Cluster {
	t.Helper()
	c, err := cluster.NewSecure(brokers, security)
	kafkatest.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

func login(mechanism, password string) cluster.Security {
	return cluster.Security{SASLMechanism: mechanism, Username: user, Password: password}
}

// wantRefusal checks for an error that a person must fix, and that is safe to print.
func wantRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	kafkatest.WantError(t, err, parts...)
	if cluster.IsUnreachable(err) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("%q would be waited out, or holds the password", err)
	}
}

// publishAndConsume uses both kinds of connection: the pool's and the group's.
func publishAndConsume(t *testing.T, c *cluster.Cluster, fake *kfake.Cluster) {
	t.Helper()
	ctx, stop := context.WithCancel(kafkatest.Context(t))
	defer stop()
	log := kafkatest.NewLog(t)
	kafkatest.Must(t, c.RequireTopics(ctx, "out.spans"))

	results := make(chan record.Result, 1)
	results <- record.Result{ID: "p1", Outcome: record.Scored, Messages: []record.Message{{Task: "spans", Value: []byte("{}")}}}
	close(results)
	kafkatest.Must(t, producer.New(c, producer.Topics{Prefix: "out"}, log.Logger).Publish(ctx, results))
	kafkatest.Must(t, consumer.Run(ctx, c, consumer.Config{Topics: []string{"out.spans"}, Group: "readers"}, log.Logger,
		func(_ context.Context, partitions []<-chan record.Record) error {
			for rec := range partitions[0] {
				rec.Source.Ack()
				stop()
			}
			return nil
		}))

	if info := fake.GroupInfo("readers"); info == nil || info.Commits["out.spans"][0].Offset != 1 || strings.Contains(log.Text(), `"warn"`) {
		t.Errorf("the group is %+v", info)
	}
}

func TestRecordsFlowUnderEveryKindOfSecurity(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	server, client := issue(t, &ca), issue(t, &ca)
	mutual := cluster.Security{CAFile: ca.certFile, CertFile: client.certFile, KeyFile: client.keyFile}
	everything := mutual
	everything.SASLMechanism, everything.Username, everything.Password = "SCRAM-SHA-512", user, password

	for name, test := range map[string]struct {
		broker []kfake.Opt
		client cluster.Security
	}{
		"TLS":                  {[]kfake.Opt{kfake.TLS(serving(server, nil))}, cluster.Security{CAFile: ca.certFile}},
		"mutual TLS":           {[]kfake.Opt{kfake.TLS(serving(server, &ca))}, mutual},
		"PLAIN":                {requiringSASL, login("plain", password)},
		"SCRAM-SHA-256":        {requiringSASL, login("scram-sha-256", password)},
		"SCRAM-SHA-512":        {requiringSASL, login("scram-sha-512", password)},
		"mutual TLS and SCRAM": {append([]kfake.Opt{kfake.TLS(serving(server, &ca)), kfake.NumBrokers(3)}, requiringSASL...), everything},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := startBroker(t, test.broker...)
			publishAndConsume(t, connect(t, test.client, fake.ListenAddrs()[0]), fake)
		})
	}
}

func TestEachTLSMistakeIsNamed(t *testing.T) {
	t.Parallel()
	ca, stranger := newAuthority(t), newAuthority(t)
	server := issue(t, &ca)
	trusting := cluster.Security{CAFile: ca.certFile}
	presenting := func(id identity) cluster.Security {
		return cluster.Security{CAFile: ca.certFile, CertFile: id.certFile, KeyFile: id.keyFile}
	}
	misnamed := issue(t, &ca, func(c *x509.Certificate) { c.IPAddresses, c.DNSNames = nil, []string{"kafka.invalid"} })
	older := serving(server, &ca)
	older.MaxVersion = tls.VersionTLS12

	for name, test := range map[string]struct {
		broker *tls.Config
		client cluster.Security
		want   string
	}{
		"plain text to TLS":              {serving(server, nil), cluster.Security{}, "turn TLS on"},
		"plain text to mutual TLS":       {serving(server, &ca), cluster.Security{}, "turn TLS on"},
		"a login in plain text to TLS":   {serving(server, nil), login("plain", password), "turn TLS on"},
		"the system's authorities":       {serving(server, nil), cluster.Security{TLS: true}, "not trusted"},
		"another authority":              {serving(server, nil), cluster.Security{CAFile: stranger.certFile}, "not trusted"},
		"another host name":              {serving(misnamed, nil), trusting, "another host name"},
		"an expired broker":              {serving(issue(t, &ca, expired), nil), trusting, "expired"},
		"no client certificate":          {serving(server, &ca), trusting, "requires a TLS client certificate"},
		"no client certificate, TLS 1.2": {older, trusting, "requires a TLS client certificate"},
		"an unknown client":              {serving(server, &ca), presenting(issue(t, &stranger)), "refused the TLS client certificate"},
		"an expired client":              {serving(server, &ca), presenting(issue(t, &ca, expired)), "refused the TLS client certificate"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := startBroker(t, kfake.TLS(test.broker)).ListenAddrs()[0]
			wantRefusal(t, connect(t, test.client, address).RequireTopics(kafkatest.Context(t), "posts"), address, test.want)
		})
	}
}

func TestTLSToAPlainTextBrokerIsNamed(t *testing.T) {
	t.Parallel()
	broker := startBroker(t).ListenAddrs()[0]
	// A broker reads a TLS hello as the size of a huge request. A relay stands in
	// for that, since the embedded one would allocate it all.
	for name, onHello := range map[string]func(net.Conn){
		"it hangs up":           func(net.Conn) {},
		"it waits for the rest": func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := serve(t, func(conn net.Conn) {
				sent := bufio.NewReader(conn)
				if first, err := sent.Peek(1); err != nil || first[0] != 0 {
					onHello(conn)
				} else if onward, err := net.Dial("tcp", broker); err == nil {
					go func() { _, _ = io.Copy(conn, onward) }()
					_, _ = io.Copy(onward, sent)
					_ = onward.Close()
				}
			})
			wantRefusal(t, connect(t, cluster.Security{TLS: true}, address).RequireTopics(kafkatest.Context(t), "posts"), address, "turn TLS off")
		})
	}
}

func TestEachSASLMistakeIsNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	// Apache Kafka answers with a code where the embedded broker hangs up.
	refusing := func(fake *kfake.Cluster) {
		fake.ControlKey(kmsg.SASLAuthenticate.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
			fake.KeepControl()
			response := r.ResponseKind().(*kmsg.SASLAuthenticateResponse)
			response.ErrorCode = kerr.SaslAuthenticationFailed.Code
			response.ErrorMessage = kmsg.StringPtr("bad login: " + string(r.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes))
			return response, nil, true
		})
	}
	greeting := func(code *kerr.Error) func(*kfake.Cluster) {
		return func(fake *kfake.Cluster) {
			fake.ControlKey(kmsg.SASLHandshake.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
				fake.KeepControl()
				response := r.ResponseKind().(*kmsg.SASLHandshakeResponse)
				response.ErrorCode = code.Code
				return response, nil, true
			})
		}
	}

	for name, test := range map[string]struct {
		prepare func(*kfake.Cluster)
		client  cluster.Security
		want    string
	}{
		"no login":                  {nil, cluster.Security{}, "requires SASL"},
		"a wrong PLAIN password":    {nil, login("plain", "hunter3"), "check the user name and password"},
		"a wrong SCRAM password":    {nil, login("scram-sha-256", "hunter3"), "check the user name and password"},
		"a refusal that quotes it":  {refusing, login("plain", password), "refused the SASL PLAIN login"},
		"a mechanism not offered":   {greeting(kerr.UnsupportedSaslMechanism), login("scram-sha-512", password), "does not offer SASL mechanism SCRAM-SHA-512"},
		"a port that needs no SASL": {greeting(kerr.IllegalSaslState), login("plain", password), "does not use SASL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := startBroker(t, requiringSASL...)
			if test.prepare != nil {
				test.prepare(fake)
			}
			// A broker that is down must not hide the refusal of one that is up.
			c := connect(t, test.client, closedPort(t).String(), fake.ListenAddrs()[0])
			wantRefusal(t, c.RequireTopics(kafkatest.Context(t), "posts"), fake.ListenAddrs()[0], test.want)
		})
	}

	t.Run("a password revoked after the start", func(t *testing.T) {
		t.Parallel()
		fake := startBroker(t, requiringSASL...)
		c := connect(t, login("plain", password), fake.ListenAddrs()[0])
		kafkatest.Must(t, c.RequireTopics(kafkatest.Context(t), "posts"))
		refusing(fake)

		_, err := consumer.Peek(kafkatest.Context(t), c, "posts", 1)
		wantRefusal(t, err, "check the user name and password")
		_, err = c.Client().OffsetFetch(kafkatest.Context(t), &kafka.OffsetFetchRequest{GroupID: "readers"})
		wantRefusal(t, err, "check the user name and password")
	})
}

func TestUnusableSecuritySettingsAreRefusedBeforeConnecting(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	client := issue(t, &ca)
	for want, security := range map[string]cluster.Security{
		"reading the TLS CA file":           {CAFile: ca.certFile + ".missing"},
		"holds no PEM certificate":          {CAFile: writeFile(t, []byte("hunter2"))},
		"needs both":                        {CertFile: client.certFile},
		"does not match":                    {CertFile: client.certFile, KeyFile: ca.keyFile},
		"no mechanism":                      login("", password),
		`unknown SASL mechanism "kerberos"`: login("kerberos", password),
		"needs a user name and a password":  login("plain", ""),
		"a character that SCRAM forbids":    login("scram-sha-256", password+"\n"),
	} {
		_, err := cluster.NewSecure(nil, security)
		wantRefusal(t, err, want)
	}
}

func TestARenewedClientCertificateIsUsedWithoutARestart(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	old, renewed := issue(t, &ca, expired), issue(t, &ca)
	fake := startBroker(t, kfake.TLS(serving(issue(t, &ca), &ca)))
	c := connect(t, cluster.Security{CAFile: ca.certFile, CertFile: old.certFile, KeyFile: old.keyFile}, fake.ListenAddrs()[0])
	wantRefusal(t, c.RequireTopics(kafkatest.Context(t), "posts"), "client certificate")

	kafkatest.Must(t, os.Rename(renewed.certFile, old.certFile))
	kafkatest.Must(t, os.Rename(renewed.keyFile, old.keyFile))
	kafkatest.Must(t, c.RequireTopics(kafkatest.Context(t), "posts"))

	// Halfway through the next renewal, the certificate that last worked is kept.
	kafkatest.Must(t, os.Rename(issue(t, &ca).certFile, old.certFile))
	kafkatest.Must(t, c.RequireTopics(kafkatest.Context(t), "posts"))
}

func TestABrokerThatIsNotUpYetIsWorthWaitingForWhateverTheSecurity(t *testing.T) {
	t.Parallel()
	for name, address := range map[string]string{
		"a closed port":             closedPort(t).String(),
		"a proxy with no broker":    serve(t, func(net.Conn) {}),
		"a server that keeps quiet": serve(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }),
	} {
		for kind, security := range map[string]cluster.Security{"TLS": {TLS: true}, "SASL": login("plain", password)} {
			t.Run(name+" and "+kind, func(t *testing.T) {
				t.Parallel()
				if err := connect(t, security, address).RequireTopics(kafkatest.Context(t), "posts"); !cluster.IsUnreachable(err) {
					t.Errorf("got %v", err)
				}
			})
		}
	}
}
