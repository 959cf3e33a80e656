package web

import (
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// limiterKeys bounds a Limiter's memory. The key idle longest is forgotten.
const limiterKeys = 50000

// Limiter keeps a token bucket for each key.
type Limiter struct {
	every time.Duration
	burst int

	mu      sync.Mutex
	buckets *simplelru.LRU[string, *rate.Limiter]
}

// NewLimiter allows each key burst turns at once, and one more after every pause.
func NewLimiter(every time.Duration, burst int) *Limiter {
	buckets, _ := simplelru.NewLRU[string, *rate.Limiter](limiterKeys, nil) // fails only for a size below 1
	return &Limiter{every: every, burst: burst, buckets: buckets}
}

// Take uses up one of key's turns, or returns an Error with status 429. Calling
// refund gives the turn back.
func (l *Limiter) Take(key string) (refund func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, ok := l.buckets.Get(key)
	if !ok {
		bucket = rate.NewLimiter(rate.Every(l.every), l.burst)
		l.buckets.Add(key, bucket)
	}
	if !bucket.Allow() {
		return nil, &Error{Status: http.StatusTooManyRequests, Text: "too many attempts; wait a little and try again", RetryAfter: l.every}
	}
	// A reservation cannot be cancelled once its time has come, but taking a
	// negative number of tokens has the same effect.
	return func() { bucket.AllowN(time.Now(), -1) }, nil
}
