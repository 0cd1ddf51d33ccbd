package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
)

// Security says how to encrypt and authenticate. The zero value is plain text.
type Security struct {
	// TLS encrypts every connection. Naming any of the files turns it on too.
	TLS bool
	// CAFile holds the authorities to trust in place of the system's. CertFile
	// and KeyFile are for mutual TLS; they are read again for each connection,
	// so that a renewed certificate needs no restart. All three are PEM.
	CAFile, CertFile, KeyFile string
	// SASLMechanism is "plain", "scram-sha-256", "scram-sha-512", "oauthbearer",
	// "aws-msk-iam", or empty for none.
	SASLMechanism string
	// Username and Password are for PLAIN and SCRAM.
	Username, Password string
	OAuth              OAuth
	// AWSRegion is for aws-msk-iam, which turns TLS on and finds its
	// credentials as every AWS SDK does.
	AWSRegion string
}

const awsIAM = "aws-msk-iam"

// tlsConfig is nil for plain text.
func (s Security) tlsConfig() (*tls.Config, error) {
	if !s.TLS && s.CAFile == "" && s.CertFile == "" && s.KeyFile == "" && !strings.EqualFold(s.SASLMechanism, awsIAM) {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if s.CAFile == "" {
		// Loaded now, as on a busy host it could use up a connection's time limit.
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			return nil, fmt.Errorf("loading the system's TLS authorities; name a CA file instead: %w", err)
		}
	} else {
		authorities, err := os.ReadFile(s.CAFile)
		if err != nil {
			return nil, fmt.Errorf("reading the TLS CA file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("TLS CA file %s holds no PEM certificate; a Java keystore must be converted first", s.CAFile)
		}
	}

	if (s.CertFile == "") != (s.KeyFile == "") {
		return nil, errors.New("mutual TLS needs both a client certificate file and its key file")
	}
	if s.CertFile != "" {
		initial, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("loading TLS client certificate %s with key %s (both PEM, the key unencrypted): %w", s.CertFile, s.KeyFile, err)
		}
		var latest atomic.Pointer[tls.Certificate]
		latest.Store(&initial)
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			// The files do not match while a renewal is half done.
			if current, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile); err == nil {
				latest.Store(&current)
			}
			return latest.Load(), nil
		}
	}
	return config, nil
}

// mechanism is nil without SASL.
func (s Security) mechanism(lifetime context.Context) (*mechanism, error) {
	const advice = "the user name and password"
	var algorithm scram.Algorithm
	switch strings.ToLower(s.SASLMechanism) {
	case "":
		if s.Username != "" || s.Password != "" {
			return nil, errors.New("a SASL user name or password is set, but no mechanism: choose plain, scram-sha-256 or scram-sha-512")
		}
		return nil, nil
	case "oauthbearer":
		return s.OAuth.mechanism(lifetime)
	case awsIAM:
		return awsMechanism(lifetime, s.AWSRegion)
	case "plain":
	case "scram-sha-256":
		algorithm = scram.SHA256
	case "scram-sha-512":
		algorithm = scram.SHA512
	default:
		return nil, fmt.Errorf("unknown SASL mechanism %q: choose plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam", s.SASLMechanism)
	}
	if s.Username == "" || s.Password == "" {
		return nil, fmt.Errorf("SASL mechanism %s needs a user name and a password", s.SASLMechanism)
	}
	if algorithm == nil {
		return &mechanism{plain.Mechanism{Username: s.Username, Password: s.Password}, advice}, nil
	}
	salted, err := scram.Mechanism(algorithm, s.Username, s.Password)
	if err != nil {
		// The library's own error quotes the password.
		return nil, errors.New("the SASL user name or password holds a character that SCRAM forbids, such as a line break")
	}
	return &mechanism{salted, advice}, nil
}
