package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// DatabaseEnv names the environment variable that overrides database_url.
// Unlike the file, it may hold a password.
const DatabaseEnv = "PHISHMARK_DATABASE_URL"

// maxRetentionDays is far beyond any use, and short of overflowing a duration.
const maxRetentionDays = 36500

// Review configures the review store and console.
type Review struct {
	Keep                  bool      `toml:"keep" comment:"Keep medium and high messages, masked, for review, and count all mail by day."`
	SampleLow             float64   `toml:"sample_low" comment:"Share of low messages to keep too, from 0 to 1, so that reviewers can estimate misses."`
	RetentionDays         int       `toml:"retention_days" comment:"Days to keep a message that nobody has reviewed."`
	ReviewedRetentionDays int       `toml:"reviewed_retention_days" comment:"Days to keep a reviewed message, from its arrival."`
	LogRetentionDays      int       `toml:"log_retention_days" comment:"Days to keep the action log, the anonymous daily totals and drill answers."`
	DatabaseURL           string    `toml:"database_url" comment:"PostgreSQL URL without a password, such as postgres://phishmark@db.corp.example/phishmark.\nEmpty means SQLite in state_dir. PHISHMARK_DATABASE_URL overrides it."`
	DatabasePasswordFile  string    `toml:"database_password_file" comment:"File that holds the PostgreSQL password. PGPASSWORD works too."`
	TLSCert               string    `toml:"tls_cert" comment:"PEM certificate chain with which to serve HTTPS.\nOff loopback, the console and API need this or tls_proxies."`
	TLSKey                string    `toml:"tls_key" comment:"PEM private key of tls_cert."`
	TLSProxies            []Network `toml:"tls_proxies" comment:"Addresses or networks of proxies that end TLS in front of the console and set X-Forwarded-For."`
}

func defaultReview() Review {
	return Review{Keep: true, RetentionDays: 30, ReviewedRetentionDays: 365, LogRetentionDays: 365, TLSProxies: []Network{}}
}

// validate reports each bad value through bad, with its key in this table.
func (r Review) validate(bad func(key string, err error)) {
	if !(r.SampleLow >= 0 && r.SampleLow <= 1) { // written so as to catch NaN
		bad("sample_low", errors.New("must be from 0 to 1"))
	}
	days := func(key string, n int) {
		if n < 1 || n > maxRetentionDays {
			bad(key, fmt.Errorf("must be from 1 to %d", maxRetentionDays))
		}
	}
	days("retention_days", r.RetentionDays)
	days("reviewed_retention_days", r.ReviewedRetentionDays)
	days("log_retention_days", r.LogRetentionDays)
	if err := checkDatabaseURL(r.DatabaseURL); err != nil {
		bad("database_url", err)
	}
	if r.TLSCert != "" && r.TLSKey == "" {
		bad("tls_cert", errors.New("needs tls_key too"))
	}
	if r.TLSKey != "" && r.TLSCert == "" {
		bad("tls_key", errors.New("needs tls_cert too"))
	}
}

// checkDatabaseURL never quotes the URL, in case it does hold a password.
func checkDatabaseURL(text string) error {
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "postgres" && u.Scheme != "postgresql") {
		return errors.New("must be a URL that starts with postgres://")
	}
	if _, set := u.User.Password(); set || u.Query().Has("password") || u.Query().Has("sslpassword") {
		return errors.New("must not hold a password: use database_password_file or " + DatabaseEnv)
	}
	return nil
}

// Database returns the PostgreSQL URL and password. The URL is empty for SQLite.
func (r Review) Database() (address, password string, err error) {
	if address = strings.TrimSpace(os.Getenv(DatabaseEnv)); address == "" {
		address = r.DatabaseURL
	}
	if address == "" || r.DatabasePasswordFile == "" {
		return address, "", nil
	}
	secret, err := os.ReadFile(r.DatabasePasswordFile)
	if err != nil {
		return "", "", fmt.Errorf("review.database_password_file: %w", err)
	}
	return address, SecretLine(secret), nil
}

// SecretLine returns the first line of a file that holds a secret, without the
// byte order mark or line end that an editor may have added.
func SecretLine(file []byte) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(string(file), "\uFEFF"), "\n")
	return strings.TrimSuffix(line, "\r")
}
