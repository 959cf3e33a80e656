package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Network says how requests reach the server.
type Network struct {
	Loopback bool           // the server listens on loopback only
	Proxies  []netip.Prefix // these end TLS and set X-Forwarded-For
}

func peer(r *http.Request) netip.Addr {
	addr, _ := netip.ParseAddrPort(r.RemoteAddr)
	return addr.Addr().Unmap().WithZone("")
}

func (n Network) isProxy(addr netip.Addr) bool {
	return slices.ContainsFunc(n.Proxies, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// Encrypted reports whether the browser's connection uses TLS.
func (n Network) Encrypted(r *http.Request) bool { return r.TLS != nil || n.isProxy(peer(r)) }

// private reports whether passwords and mail may travel with r.
func (n Network) private(r *http.Request) bool { return n.Loopback || n.Encrypted(r) }

// Client returns the visitor's address. X-Forwarded-For is read from the right,
// and only as far as declared proxies wrote it.
func (n Network) Client(r *http.Request) netip.Addr {
	client := peer(r)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		addr, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !n.isProxy(client) {
			break
		}
		client = addr.Unmap().WithZone("")
	}
	return client
}

// ClientKey names the visitor for a Limiter. An IPv6 visitor has a whole /64 to
// choose addresses from.
func (n Network) ClientKey(r *http.Request) string {
	client := n.Client(r)
	if client.Is6() {
		return netip.PrefixFrom(client, 64).Masked().String()
	}
	return client.String()
}
