-- Every release sends to these tables and reads them, so a later layout may only add to them.
CREATE SCHEMA IF NOT EXISTS skillgate_copy;

CREATE TABLE IF NOT EXISTS skillgate_copy.state (
	one           boolean PRIMARY KEY DEFAULT true CHECK (one),
	layout        integer NOT NULL,
	pruned_before bigint NOT NULL DEFAULT 0
);

DO $$ BEGIN
	IF current_setting('server_encoding') <> 'UTF8' THEN
		RAISE 'this database is not in UTF-8; create one with ENCODING ''UTF8''';
	END IF;
	IF (SELECT layout FROM skillgate_copy.state) > 1 THEN
		RAISE 'a newer skillgate set this copy up; run the setup with that one';
	END IF;
END $$;

INSERT INTO skillgate_copy.state (layout) VALUES (1) ON CONFLICT DO NOTHING;

-- A sender is one state folder on one host, under one role.
CREATE TABLE IF NOT EXISTS skillgate_copy.senders (
	sender       text PRIMARY KEY,
	name         text NOT NULL,
	role         text NOT NULL,
	account      text NOT NULL,
	version      text NOT NULL,
	revisions    jsonb NOT NULL,
	last_contact timestamptz NOT NULL
);

-- A chain is one sender's unbroken run of a session's rows. Only that sender adds to it.
CREATE TABLE IF NOT EXISTS skillgate_copy.chains (
	name       text COLLATE "C" PRIMARY KEY,
	sender     text NOT NULL,
	machine    text COLLATE "C" NOT NULL,
	session    text NOT NULL,
	project    text COLLATE "C" NOT NULL,
	host       text NOT NULL,
	start      bigint NOT NULL,
	seq        bigint NOT NULL,
	hash       text NOT NULL,
	first_time bigint NOT NULL,
	last_time  bigint NOT NULL,
	blobs      text[] NOT NULL DEFAULT '{}'
);
CREATE SEQUENCE IF NOT EXISTS skillgate_copy.chain_numbers;
CREATE INDEX IF NOT EXISTS chains_by_sender ON skillgate_copy.chains (sender, left(session, 200));
CREATE INDEX IF NOT EXISTS chains_by_start ON skillgate_copy.chains (first_time, name);
CREATE INDEX IF NOT EXISTS chains_by_end ON skillgate_copy.chains (last_time, name);

-- No index holds the whole of a text that a sender chose, since a long one would be refused.
CREATE TABLE IF NOT EXISTS skillgate_copy.rows (
	position    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	chain       text COLLATE "C" NOT NULL,
	id          text NOT NULL,
	seq         bigint NOT NULL,
	time        bigint NOT NULL,
	project     text COLLATE "C" NOT NULL,
	host        text NOT NULL,
	event       text NOT NULL,
	effect      text NOT NULL,
	rules       text NOT NULL,
	body        text NOT NULL,
	previous    text NOT NULL,
	hash        text NOT NULL,
	fingerprint bytea NOT NULL,
	gates_off   boolean NOT NULL,
	UNIQUE (chain, seq)
);
CREATE UNIQUE INDEX IF NOT EXISTS rows_once ON skillgate_copy.rows (left(hash, 64), fingerprint);
CREATE INDEX IF NOT EXISTS rows_by_id ON skillgate_copy.rows USING hash (id);
CREATE INDEX IF NOT EXISTS rows_by_time ON skillgate_copy.rows (time);
CREATE INDEX IF NOT EXISTS rows_with_findings ON skillgate_copy.rows (position) WHERE rules <> '';
CREATE INDEX IF NOT EXISTS rows_of_control ON skillgate_copy.rows (position) WHERE event = 'control';
CREATE INDEX IF NOT EXISTS rows_with_receipts ON skillgate_copy.rows (position)
	WHERE event = 'tool.after' AND body LIKE '%"stage":"compliance-result"%';

-- The sender is in the key so that two who bring the same policy at once do not wait for each other.
CREATE TABLE IF NOT EXISTS skillgate_copy.blobs (
	digest text COLLATE "C" NOT NULL,
	sender text NOT NULL,
	kind   text NOT NULL,
	body   bytea NOT NULL,
	PRIMARY KEY (digest, sender)
);
