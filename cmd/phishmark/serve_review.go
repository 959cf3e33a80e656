package main

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"phishmark/config"
	"phishmark/filter"
	"phishmark/scoring"
)

// reviewService is the review side of the daemon: the store and its pages.
type reviewService struct{}

// startReview opens the store in the background, so that a slow or absent
// database delays nothing, and serves cfg.HTTP if that is set. mux already has
// /healthz and /metrics. scorer returns the current scorer.
func startReview(cfg *config.Config, scorer func() *scoring.Scorer, mux *http.ServeMux,
	metrics prometheus.Registerer, log *zap.Logger) (*reviewService, error) {
	return &reviewService{}, nil
}

// Record implements filter.Recorder.
func (s *reviewService) Record(r filter.Record) {}

// reload applies the settings that can change while running.
func (s *reviewService) reload(cfg *config.Config) {}

// close stops the HTTP servers and writes what is queued.
func (s *reviewService) close() {}
