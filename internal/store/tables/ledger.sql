CREATE TABLE ledger (
	position INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	session  TEXT NOT NULL,
	seq      INTEGER NOT NULL,
	time     INTEGER NOT NULL,
	project  TEXT NOT NULL,
	host     TEXT NOT NULL,
	event    TEXT NOT NULL,
	effect   TEXT NOT NULL,
	rules    TEXT NOT NULL,
	body     TEXT NOT NULL,
	previous TEXT NOT NULL,
	hash     TEXT NOT NULL,
	UNIQUE (session, seq)
);
