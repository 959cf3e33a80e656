package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReviewRefusals(t *testing.T) {
	for line, want := range map[string]string{
		`sample_low = 5`:                                    "sample_low",
		`sample_low = nan`:                                  "sample_low",
		`retention_days = 0`:                                "retention_days",
		`reviewed_retention_days = 999999`:                  "reviewed_retention_days",
		`database_url = "mysql://db.example"`:               "postgres://",
		`database_url = "postgres://a:hunter2@db.example/"`: "must not hold a password",
		`database_url = "postgres:///a?password=hunter2"`:   "must not hold a password",
		`tls_cert = "cert.pem"`:                             "tls_key",
		`tls_proxies = ["proxy.example"]`:                   "IP address",
	} {
		file := filepath.Join(t.TempDir(), "phishmark.toml")
		if err := os.WriteFile(file, []byte("[review]\n"+line+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(file); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestReviewDatabaseSecrets(t *testing.T) {
	r := Review{DatabaseURL: "postgres://file.example", DatabasePasswordFile: filepath.Join(t.TempDir(), "password")}
	if _, _, err := r.Database(); err == nil {
		t.Error("a missing password file went unnoticed")
	}
	if err := os.WriteFile(r.DatabasePasswordFile, []byte("\uFEFF two words\r\n\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for env, want := range map[string]string{"": r.DatabaseURL, "postgres://env.example": "postgres://env.example"} {
		t.Setenv(DatabaseEnv, env)
		if address, password, err := r.Database(); address != want || password != " two words" || err != nil {
			t.Errorf("got %q, %q, %v", address, password, err)
		}
	}
}
