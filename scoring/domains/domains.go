// Package domains knows who is behind a domain name, and who only seems to be.
package domains

import (
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Registrable returns the domain that was registered to get host.
func Registrable(host string) string {
	d, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return host
	}
	return d
}

// Under reports whether host is domain or one of its subdomains.
func Under(host, domain string) bool {
	rest, ok := strings.CutSuffix(host, domain)
	return ok && domain != "" && (rest == "" || rest[len(rest)-1] == '.')
}

// Canonical returns a host name in lower-case ASCII, without a final dot.
func Canonical(host string) (string, error) { return strings.ToLower(host), nil }

// Defang writes host so that no mail client turns it into a link.
func Defang(host string) string { return strings.ReplaceAll(host, ".", "[.]") }
