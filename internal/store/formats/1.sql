CREATE TABLE sessions (
	session    TEXT PRIMARY KEY,
	project    TEXT NOT NULL,
	host       TEXT NOT NULL,
	version    INTEGER NOT NULL,
	seq        INTEGER NOT NULL,
	hash       TEXT NOT NULL,
	first_time INTEGER NOT NULL,
	last_time  INTEGER NOT NULL,
	machine    TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

CREATE TABLE evidence (
	session TEXT NOT NULL,
	name    TEXT NOT NULL,
	body    TEXT NOT NULL,
	PRIMARY KEY (session, name)
) WITHOUT ROWID;

CREATE TABLE blobs (
	digest TEXT PRIMARY KEY,
	kind   TEXT NOT NULL,
	body   BLOB NOT NULL
);

CREATE TABLE hashes (
	name    TEXT PRIMARY KEY,
	stamp   TEXT NOT NULL,
	digest  TEXT NOT NULL,
	time    INTEGER NOT NULL,
	entries BLOB NOT NULL
);

CREATE INDEX hashes_by_time ON hashes (time);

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

-- An ordinary decision writes to none of these indexes.
CREATE INDEX ledger_findings ON ledger (position) WHERE rules <> '';
CREATE INDEX ledger_session_findings ON ledger (session, effect) WHERE rules <> '';
CREATE INDEX ledger_receipts ON ledger (position) WHERE event = 'tool.after' AND body LIKE '%"stage":"compliance-result"%';
CREATE INDEX sessions_by_start ON sessions (first_time, session);

-- Which session stored which blob, and at which row. Pruning hands a use over to the empty session.
CREATE TABLE blob_uses (
	digest  TEXT NOT NULL,
	session TEXT NOT NULL,
	seq     INTEGER NOT NULL,
	PRIMARY KEY (session, digest)
) WITHOUT ROWID;
CREATE INDEX blob_uses_by_digest ON blob_uses (digest);
