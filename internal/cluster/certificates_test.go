package cluster_test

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
	"testing"
	"time"

	"github.com/suasion/suasion/internal/kafkatest"
)

// identity is a certificate and its key, in memory and as PEM files.
type identity struct {
	tls.Certificate
	certFile, keyFile string
}

func newAuthority(t *testing.T) identity {
	return issue(t, nil, func(c *x509.Certificate) {
		c.IsCA, c.BasicConstraintsValid, c.KeyUsage = true, true, x509.KeyUsageCertSign
	})
}

// issue makes a certificate for 127.0.0.1, signed by issuer or else by itself.
func issue(t *testing.T, issuer *identity, changes ...func(*x509.Certificate)) identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	kafkatest.Must(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: rand.Text()},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-2 * time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
	}
	for _, change := range changes {
		change(template)
	}
	parent, signer := template, any(key)
	if issuer != nil {
		parent, signer = issuer.Leaf, issuer.PrivateKey
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	kafkatest.Must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	kafkatest.Must(t, err)

	id := identity{
		certFile: writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		keyFile:  writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})),
	}
	id.Certificate, err = tls.LoadX509KeyPair(id.certFile, id.keyFile)
	kafkatest.Must(t, err)
	return id
}

func expired(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Hour) }

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	kafkatest.Must(t, os.WriteFile(path, content, 0o600))
	return path
}

// serving is a broker's side of TLS. With an authority for clients it is mutual.
func serving(server identity, clients *identity) *tls.Config {
	config := &tls.Config{Certificates: []tls.Certificate{server.Certificate}}
	if clients != nil {
		config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		config.ClientCAs.AddCert(clients.Leaf)
	}
	return config
}
