package filter

import (
	"math/bits"
	"sync"

	"phishmark/scoring"
)

// Buffers come in powers of two. Those up to largeMessage are reused.
const (
	smallestShift = 15
	largeShift    = 20
	largeMessage  = 1 << largeShift
)

var blockPools [largeShift - smallestShift + 1]sync.Pool

// blockPool returns the pool for blocks of size, or nil if they are not kept.
func blockPool(size int) *sync.Pool {
	if size == 0 || size > largeMessage {
		return nil
	}
	return &blockPools[bits.Len(uint(size-1))-smallestShift]
}

func getBlock(size int) []byte {
	if pool := blockPool(size); pool != nil {
		if b, ok := pool.Get().(*[]byte); ok {
			return (*b)[:0]
		}
	}
	return make([]byte, 0, size)
}

func putBlock(b []byte) {
	if pool := blockPool(cap(b)); pool != nil {
		pool.Put(&b)
	}
}

// budget shares the memory for messages among all sessions.
type budget struct {
	mu          sync.Mutex
	limit, used int64
	growing     map[*buffer]struct{} // those that can still be shed
}

// buffer holds one message. It has a lock because any session may shed it.
// The budget's lock is taken first.
type buffer struct {
	budget *budget
	held   int64 // under the budget's lock; negative once dropped

	mu        sync.Mutex
	data      []byte
	shed      bool // given up, to make room
	truncated bool
}

func (g *budget) setLimit(limit int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.limit = limit
}

func (g *budget) inUse() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.used
}

// reserve lets b hold size bytes. To make room it sheds the largest buffers,
// which may mean b itself. It never waits for memory.
func (g *budget) reserve(b *buffer, size int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if b.held < 0 {
		return // already shed
	}
	if g.growing == nil {
		g.growing = map[*buffer]struct{}{}
	}
	g.growing[b] = struct{}{}
	g.used += size - b.held
	b.held = size

	limit := g.limit
	if size > largeMessage {
		// Messages being scored cannot be shed, so large ones must leave room.
		limit -= limit / 8
	}
	for g.used > limit && b.held > 0 {
		largest := b
		for other := range g.growing {
			if other.held > largest.held {
				largest = other
			}
		}
		g.drop(largest)
	}
}

// drop takes b's memory away for good.
func (g *budget) drop(b *buffer) {
	delete(g.growing, b)
	g.used -= max(b.held, 0)
	b.held = -1
	b.mu.Lock()
	defer b.mu.Unlock()
	putBlock(b.data)
	b.data, b.shed = nil, true
}

// write appends p, as far as it is within scoring.MaxMessageBytes.
func (b *buffer) write(p []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if room := scoring.MaxMessageBytes - len(b.data); len(p) > room {
		p, b.truncated = p[:room], true
	}
	if need := len(b.data) + len(p); need > cap(b.data) && !b.shed {
		b.grow(1 << max(smallestShift, bits.Len(uint(need-1))))
	}
	if !b.shed {
		b.data = append(b.data, p...)
	}
}

// grow is called with b locked.
func (b *buffer) grow(size int) {
	b.mu.Unlock()
	b.budget.reserve(b, int64(size))
	b.mu.Lock()
	if !b.shed {
		old := b.data
		b.data = append(getBlock(size), old...)
		putBlock(old)
	}
}

// view shows f what has been written so far. f must not keep it.
func (b *buffer) view(f func(data []byte)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f(b.data)
}

// seal returns the message, which stays valid until release, unless it was shed.
func (b *buffer) seal() (data []byte, ok bool) {
	b.budget.mu.Lock()
	defer b.budget.mu.Unlock()
	delete(b.budget.growing, b)
	return b.data[:len(b.data):len(b.data)], !b.shed
}

// release gives the memory back. Further writes are ignored.
func (b *buffer) release() {
	b.budget.mu.Lock()
	defer b.budget.mu.Unlock()
	b.budget.drop(b)
}
