-- What people answered on the awareness pages. No row holds a name, an address
-- or a time finer than the day.

-- Drill messages as they were shown, so that answers outlast a change of drill.
CREATE TABLE drill_messages (
	id      BIGINT PRIMARY KEY, -- hash of the message
	message BYTEA NOT NULL -- JSON
);

CREATE TABLE drill_answers (
	run        BIGINT NOT NULL, -- hash of a random token
	message    BIGINT NOT NULL, -- negative for an attention check
	mode       TEXT NOT NULL,
	day        INTEGER NOT NULL,
	correct    INTEGER NOT NULL, -- 0 or 1
	confidence INTEGER NOT NULL,
	PRIMARY KEY (run, message)
);
CREATE INDEX drill_answers_by_age ON drill_answers (day);

-- The rows of drill_answers by day, so that its limits are quick to check.
CREATE TABLE drill_days (
	day INTEGER PRIMARY KEY,
	n   BIGINT NOT NULL
);

CREATE TABLE quiz_counts (
	day      INTEGER NOT NULL,
	question TEXT NOT NULL,
	correct  BIGINT NOT NULL,
	n        BIGINT NOT NULL,
	PRIMARY KEY (day, question)
);
