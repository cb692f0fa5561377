CREATE TABLE sessions (
	session    TEXT PRIMARY KEY,
	project    TEXT NOT NULL,
	host       TEXT NOT NULL,
	version    INTEGER NOT NULL,
	seq        INTEGER NOT NULL,
	hash       TEXT NOT NULL,
	first_time INTEGER NOT NULL,
	last_time  INTEGER NOT NULL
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
