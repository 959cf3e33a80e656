// Package stack makes short-lived goroutines cheaper.
package stack

import "runtime"

// Grow has a new goroutine's stack reach its working size in one step, while it
// holds few frames. Each doubling on the way would have to move them all.
//
//go:noinline
func Grow() {
	var room [10 << 10]byte
	runtime.KeepAlive(&room)
}
