package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/net/netutil"
)

// maxConnections keeps HTTP clients from using up the descriptors that the
// milter needs.
const maxConnections = 512

// Server is an HTTP server with time-outs, and with TLS if it has a certificate.
type Server struct {
	listener    net.Listener
	http        http.Server
	encrypted   bool
	certificate atomic.Pointer[tls.Certificate]
}

// Listen binds a TCP address. certFile and keyFile are empty for plain HTTP.
func Listen(address, certFile, keyFile string) (*Server, error) {
	s := &Server{encrypted: certFile != "", http: http.Server{
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      requestTimeout + 10*time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
	}}
	if certFile != "" {
		s.http.TLSConfig = &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil },
		}
		if err := s.LoadCertificate(certFile, keyFile); err != nil {
			return nil, err
		}
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listening for HTTP: %w", err)
	}
	s.listener = netutil.LimitListener(listener, maxConnections)
	return s, nil
}

// LoadCertificate replaces the certificate. On failure the old one stays.
func (s *Server) LoadCertificate(certFile, keyFile string) error {
	if s.Encrypted() != (certFile != "") {
		return errors.New("turning TLS on or off needs a restart")
	}
	if certFile == "" {
		return nil
	}
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return fmt.Errorf("loading review.tls_cert and review.tls_key: %w", err)
	}
	s.certificate.Store(&certificate)
	return nil
}

// Addr returns the address that was bound.
func (s *Server) Addr() net.Addr { return s.listener.Addr() }

// Loopback reports whether only this host can connect.
func (s *Server) Loopback() bool {
	addr, ok := s.Addr().(*net.TCPAddr)
	return ok && addr.IP.IsLoopback()
}

// Encrypted reports whether the server speaks TLS.
func (s *Server) Encrypted() bool { return s.encrypted }

// Serve answers requests in the background, behind Protect, until Close.
func (s *Server) Serve(h http.Handler, log *zap.Logger) {
	s.http.Handler = Protect(h)
	s.http.ErrorLog = zap.NewStdLog(log)
	go func() {
		var err error
		if s.Encrypted() {
			err = s.http.ServeTLS(s.listener, "", "")
		} else {
			err = s.http.Serve(s.listener)
		}
		if !errors.Is(err, http.ErrServerClosed) {
			log.Error("HTTP server stopped", zap.Error(err))
		}
	}()
}

// Close gives running requests a moment to finish, and then ends them.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		s.http.Close()
	}
	s.listener.Close() // in case Serve was never called
}
