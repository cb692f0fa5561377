CREATE TABLE hashes (
	name    TEXT PRIMARY KEY,
	stamp   TEXT NOT NULL,
	digest  TEXT NOT NULL,
	time    INTEGER NOT NULL,
	entries BLOB NOT NULL
);

CREATE INDEX hashes_by_time ON hashes (time);
