package store

import (
	"context"
	"math"
	"time"
)

// Action is a line of the action log. It never holds message content.
type Action struct {
	ID      int64     `json:"id"`
	Time    time.Time `json:"time"`
	Actor   string    `json:"actor"`
	Client  string    `json:"client,omitempty"`
	Verb    string    `json:"action"`
	Message int64     `json:"message,omitempty"`
	Detail  string    `json:"detail,omitempty"`
}

// Log adds to the action log. message is 0 if the action concerns no single one.
func (s *Store) Log(ctx context.Context, by Actor, verb string, message int64, detail string) error {
	return s.write(ctx, func(t *tx) error { return t.log(by, verb, message, detail) })
}

func (t *tx) log(by Actor, verb string, message int64, detail string) error {
	return t.exec(`INSERT INTO actions (id, done_at, actor, client, verb, message, detail)
		VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM actions), $1, $2, $3, $4, $5, $6)`,
		time.Now().UnixMilli(), by.Name, by.Client, verb, message, detail)
}

// ActionPage is part of the action log, newest first.
type ActionPage struct {
	Actions []Action `json:"actions"`
	Next    int64    `json:"next,omitempty"` // the before of the next page
}

// Actions returns up to limit actions with an id below before. A before of 0
// starts with the newest.
func (s *Store) Actions(ctx context.Context, before int64, limit int) (ActionPage, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	page := ActionPage{Actions: []Action{}}
	err := s.read(ctx, func(t *tx) error {
		actions, err := collect(t, func(a *Action) []any {
			return []any{&a.ID, millis{&a.Time}, &a.Actor, &a.Client, &a.Verb, &a.Message, &a.Detail}
		}, `SELECT id, done_at, actor, client, verb, message, detail FROM actions
			WHERE id < $1 ORDER BY id DESC LIMIT $2`, before, limit+1)
		if len(actions) > limit {
			actions, page.Next = actions[:limit], actions[limit-1].ID
		}
		page.Actions = append(page.Actions, actions...)
		return err
	})
	return page, err
}
