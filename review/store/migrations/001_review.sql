-- Times are Unix milliseconds.

-- One row, which every writer locks first.
CREATE TABLE writer (last_message BIGINT NOT NULL);
INSERT INTO writer VALUES (0);

CREATE TABLE messages (
	id          BIGINT PRIMARY KEY,
	received    BIGINT NOT NULL,
	source      TEXT NOT NULL,
	campaign    BIGINT NOT NULL,
	level       TEXT NOT NULL,
	score       INTEGER NOT NULL,
	sender      BIGINT NOT NULL, -- hash of the From domain; 0 if there is none
	terms       BYTEA NOT NULL, -- hashed search terms, eight bytes each
	label       TEXT NOT NULL DEFAULT '',
	reviewer    TEXT NOT NULL DEFAULT '',
	reviewed_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX messages_by_age ON messages (label, received);

-- Content is in these two tables alone, as JSON; see content.go.
CREATE TABLE details (
	id     BIGINT PRIMARY KEY,
	detail BYTEA NOT NULL
);
CREATE TABLE notes (
	id   BIGINT PRIMARY KEY,
	note BYTEA NOT NULL
);

-- One row for the unreviewed copies of a campaign at one level.
CREATE TABLE queue (
	id        BIGINT PRIMARY KEY, -- see groupKey
	copies    BIGINT NOT NULL,
	newest    BIGINT NOT NULL,
	certainty INTEGER NOT NULL -- of the newest copy
);
CREATE INDEX queue_order ON queue (certainty, newest DESC);

-- The search index; see index.go.
CREATE TABLE postings (
	bucket  INTEGER NOT NULL,
	segment BIGINT NOT NULL,
	list    BYTEA NOT NULL,
	PRIMARY KEY (bucket, segment)
);

-- Anonymous daily totals.
CREATE TABLE counts (
	day  INTEGER NOT NULL,
	kind TEXT NOT NULL,
	name TEXT NOT NULL,
	n    BIGINT NOT NULL,
	PRIMARY KEY (day, kind, name)
);

CREATE TABLE users (
	name     TEXT PRIMARY KEY,
	role     TEXT NOT NULL,
	password TEXT NOT NULL, -- Argon2id; empty if the account has only tokens
	created  BIGINT NOT NULL
);

-- Bearer tokens and browser sessions.
CREATE TABLE secrets (
	hash    TEXT PRIMARY KEY,
	name    TEXT NOT NULL,
	kind    TEXT NOT NULL,
	expires BIGINT NOT NULL
);

CREATE TABLE actions (
	id      BIGINT PRIMARY KEY,
	done_at BIGINT NOT NULL,
	actor   TEXT NOT NULL,
	client  TEXT NOT NULL,
	verb    TEXT NOT NULL,
	message BIGINT NOT NULL,
	detail  TEXT NOT NULL
);
CREATE INDEX actions_by_age ON actions (done_at);
