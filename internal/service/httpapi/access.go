package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

var (
	errToken       = refuse(http.StatusUnauthorized, "send the server's token in the header Authorization: Bearer TOKEN")
	errCrossOrigin = refuse(http.StatusForbidden, "a server with no bearer token does not answer the web pages of other sites")
	errHost        = refuse(http.StatusForbidden, "on loopback with no bearer token, the Host header must be localhost or an IP address")
)

// access decides who may ask.
type access struct {
	// token is a hash, so that the time of a comparison does not show its length. It is nil if none is needed.
	token    *[sha256.Size]byte
	loopback bool
	host     string
	origins  *http.CrossOriginProtection
}

func newAccess(token, host string, listening net.Addr) access {
	a := access{loopback: IsLoopback(listening), host: host, origins: http.NewCrossOriginProtection()}
	if token != "" {
		a.token = new(sha256.Sum256([]byte(token)))
	}
	return a
}

// IsLoopback says that only this host can reach a listener.
func IsLoopback(listening net.Addr) bool {
	address, ok := listening.(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}

func (a access) check(r *http.Request) *refusal {
	switch {
	case a.token != nil && a.hasToken(r):
		return nil
	case a.token != nil:
		return errToken
	case a.loopback && !a.isOwnName(r.Host):
		return errHost
	case a.origins.Check(r) != nil:
		// Such a page could not read the answer, but could keep the cores busy.
		return errCrossOrigin
	}
	return nil
}

func (a access) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return subtle.ConstantTimeCompare(given[:], a.token[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

// isOwnName stops DNS rebinding. A page whose name has been pointed at loopback counts as
// the same origin, but the browser still sends that name. Browsers always send one.
func (a access) isOwnName(hostPort string) bool {
	name := strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), ".")
	_, err := netip.ParseAddr(name)
	return err == nil || name == "" || strings.EqualFold(name, "localhost") || strings.EqualFold(name, a.host)
}
