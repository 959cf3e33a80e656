package config

import (
	"fmt"
	"io/fs"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Duration is a positive length of time, written like "1.5s".
type Duration struct{ time.Duration }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	v, err := time.ParseDuration(string(text))
	if err != nil || v <= 0 {
		return fmt.Errorf(`%q is not a positive time such as "500ms", "3s" or "2h"`, text)
	}
	d.Duration = v
	return nil
}

// FileMode is a set of permissions, written like "0660".
type FileMode struct{ fs.FileMode }

// MarshalText implements encoding.TextMarshaler.
func (m FileMode) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%04o", uint32(m.FileMode)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *FileMode) UnmarshalText(text []byte) error {
	v, err := strconv.ParseUint(string(text), 8, 9)
	if err != nil {
		return fmt.Errorf(`%q is not an octal mode such as "0660"`, text)
	}
	m.FileMode = fs.FileMode(v)
	return nil
}

// Network is an IP network, or a single address.
type Network struct{ netip.Prefix }

// UnmarshalText implements encoding.TextUnmarshaler. Like Postfix's
// mynetworks, it takes IPv6 addresses in brackets too.
func (n *Network) UnmarshalText(text []byte) error {
	s := strings.NewReplacer("[", "", "]", "").Replace(strings.TrimSpace(string(text)))
	if addr, err := netip.ParseAddr(s); err == nil {
		s += "/" + strconv.Itoa(addr.BitLen())
	}
	p, err := netip.ParsePrefix(s)
	if err != nil {
		return fmt.Errorf(`%q is not an IP address or a network such as "192.0.2.0/24"`, text)
	}
	if p = p.Masked(); p.Addr().Is4In6() {
		// Clients are compared in their IPv4 form.
		p = netip.PrefixFrom(p.Addr().Unmap(), p.Bits()-96)
	}
	n.Prefix = p
	return nil
}

// Prefixes returns networks in the standard library's type.
func Prefixes(networks []Network) []netip.Prefix {
	prefixes := make([]netip.Prefix, len(networks))
	for i, n := range networks {
		prefixes[i] = n.Prefix
	}
	return prefixes
}
