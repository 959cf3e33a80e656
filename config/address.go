package config

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// Address is a milter socket, in the terms of net.Listen and net.Dial.
type Address struct {
	Network string // tcp or unix
	Addr    string
}

// ParseAddress reads a socket address as Go, Postfix or Sendmail spell it:
// host:port, inet:host:port, inet:port@host, unix:/path and their variants.
// A port alone means the loopback interface.
func ParseAddress(s string) (Address, error) {
	s = strings.TrimSpace(s)
	if strings.HasPrefix(s, "/") {
		return Address{"unix", s}, nil
	}
	hostPort, loopback := s, "127.0.0.1"
	switch scheme, rest, _ := strings.Cut(s, ":"); strings.ToLower(scheme) {
	case "unix", "local":
		if rest == "" {
			return Address{}, fmt.Errorf("%q names no path", s)
		}
		return Address{"unix", rest}, nil
	case "inet":
		hostPort = rest
	case "inet6":
		hostPort, loopback = rest, "::1"
	}
	if port, host, ok := strings.Cut(hostPort, "@"); ok {
		hostPort = net.JoinHostPort(strings.Trim(host, "[]"), port)
	} else if !strings.Contains(hostPort, ":") {
		hostPort = net.JoinHostPort(loopback, hostPort)
	}
	if checkHostPort(hostPort) != nil {
		return Address{}, fmt.Errorf("%q is not host:port, inet:host:port, inet:port@host or unix:/path", s)
	}
	return Address{"tcp", hostPort}, nil
}

func checkHostPort(s string) error {
	host, port, err := net.SplitHostPort(s)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil || strings.ContainsAny(host, "/@ \t\r\n") {
		return errors.New(strconv.Quote(s) + " is not host:port")
	}
	return nil
}

// String spells the address as Postfix does.
func (a Address) String() string {
	if a.Network == "unix" {
		return "unix:" + a.Addr
	}
	return "inet:" + a.Addr
}

// MarshalText implements encoding.TextMarshaler.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAddress(string(text))
	return err
}
