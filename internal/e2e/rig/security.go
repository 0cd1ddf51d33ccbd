package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
)

// Listener is one way in to a broker. Its value is its name in Kafka's settings.
type Listener string

// The listeners. Both SASL ones offer PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.
const (
	Plaintext   Listener = "OPEN"
	TLS         Listener = "TLS"
	MutualTLS   Listener = "MUTUAL"
	SASL        Listener = "SASL"
	SASLOverTLS Listener = "SASLTLS"
)

// SecureListeners is every listener but Plaintext.
var SecureListeners = []Listener{TLS, MutualTLS, SASL, SASLOverTLS}

// The one account on the SASL listeners.
const (
	Username = "moderator"
	Password = "plum-Lantern-93"
)

func (l Listener) encrypted() bool { return l == TLS || l == MutualTLS || l == SASLOverTLS }
func (l Listener) usesSASL() bool  { return l == SASL || l == SASLOverTLS || l == Expiring }

// Certificates is a fresh authority and what it has signed, as PEM files.
type Certificates struct {
	CAFile, ClientCertFile, ClientKeyFile string
	Issuer                                *Issuer

	// brokerFile holds the broker's key and certificate together, as Kafka wants them.
	brokerFile     string
	trusted        *x509.CertPool
	broker, client tls.Certificate
}

// NewCertificates writes the files into dir.
func NewCertificates(dir string) (*Certificates, error) {
	authority, err := issue("authority", nil)
	if err != nil {
		return nil, err
	}
	c := &Certificates{
		CAFile: filepath.Join(dir, "ca.pem"), brokerFile: filepath.Join(dir, "broker.pem"),
		ClientCertFile: filepath.Join(dir, "client.pem"), ClientKeyFile: filepath.Join(dir, "client.key"),
		trusted: x509.NewCertPool(),
	}
	if c.Issuer, err = newIssuer(dir); err != nil {
		return nil, err
	}
	c.trusted.AddCert(authority.pair.Leaf)
	broker, err := issue("broker", authority)
	if err != nil {
		return nil, err
	}
	client, err := issue("client", authority)
	if err != nil {
		return nil, err
	}
	c.broker, c.client = broker.pair, client.pair

	for path, content := range map[string]string{
		c.CAFile: authority.certPEM, c.brokerFile: broker.keyPEM + broker.certPEM,
		c.ClientCertFile: client.certPEM, c.ClientKeyFile: client.keyPEM,
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	return c, nil
}

type identity struct {
	pair            tls.Certificate
	certPEM, keyPEM string
}

// issue makes an authority when issuer is nil.
func issue(name string, issuer *identity) (*identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.ParseIP(loopback)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		KeyUsage: x509.KeyUsageDigitalSignature, BasicConstraintsValid: true,
	}
	parent, signer := template, any(key)
	if issuer == nil {
		template.IsCA, template.KeyUsage = true, x509.KeyUsageCertSign
	} else {
		parent, signer = issuer.pair.Leaf, issuer.pair.PrivateKey
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	return &identity{pair, string(certPEM), string(keyPEM)}, err
}

// Endpoint is where a listener is, and what the test's own client needs to use it.
type Endpoint struct {
	Brokers []string
	options []kgo.Opt
}

func (c *Certificates) endpoint(l Listener, brokers ...string) Endpoint {
	e := Endpoint{Brokers: brokers}
	if l.encrypted() {
		e.options = append(e.options, kgo.DialTLSConfig(&tls.Config{RootCAs: c.trusted, Certificates: []tls.Certificate{c.client}}))
	}
	if l.usesSASL() {
		e.options = append(e.options, kgo.SASL(plain.Auth{User: Username, Pass: Password}.AsMechanism()))
	}
	return e
}
