package rig

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Expiring is a SASL listener that only Apache Kafka can have. It ends each session
// after SessionLife, and also offers OAUTHBEARER, checked by Kafka's own JWT validator.
const Expiring Listener = "EXPIRING"

// What the Expiring listener demands.
const (
	SessionLife   = 6 * time.Second
	TokenAudience = "kafka"
	tokenIssuer   = "rig"
)

// Issuer signs the tokens that a cluster trusts.
type Issuer struct {
	key *rsa.PrivateKey
	// keysURL names a JWKS file.
	keysURL string
}

var base64URL = base64.RawURLEncoding.EncodeToString

func newIssuer(dir string) (*Issuer, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "jwks.json")
	keys := fmt.Appendf(nil, `{"keys":[{"kty":"RSA","kid":"1","use":"sig","alg":"RS256","e":"AQAB","n":%q}]}`, base64URL(key.N.Bytes()))
	return &Issuer{key, "file://" + file}, os.WriteFile(file, keys, 0o600)
}

// Token is a JWT for the audience that expires after life.
func (i *Issuer) Token(audience string, life time.Duration) string {
	claims := fmt.Appendf(nil, `{"iss":%q,"aud":%q,"sub":%q,"iat":%d,"exp":%d}`,
		tokenIssuer, audience, Username, time.Now().Unix(), time.Now().Add(life+time.Second).Unix()) // rounded up
	signed := base64URL([]byte(`{"alg":"RS256","kid":"1"}`)) + "." + base64URL(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, _ := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, digest[:]) // fails only for a key that is too small
	return signed + "." + base64URL(signature)
}

func (i *Issuer) listenerSettings(set func(key, value string)) {
	const module = "org.apache.kafka.common.security.oauthbearer.OAuthBearer"
	set("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER")
	set("connections.max.reauth.ms", fmt.Sprint(SessionLife.Milliseconds()))
	set("oauthbearer.sasl.jaas.config", module+"LoginModule required;")
	set("oauthbearer.sasl.server.callback.handler.class", module+"ValidatorCallbackHandler")
	set("sasl.oauthbearer.jwks.endpoint.url", i.keysURL)
	set("sasl.oauthbearer.expected.audience", TokenAudience)
	set("sasl.oauthbearer.expected.issuer", tokenIssuer)
	set("sasl.oauthbearer.clock.skew.seconds", "0")
}
