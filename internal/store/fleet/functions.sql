-- A sender's role may call these three functions and do nothing else. Their arguments never change,
-- and members of the JSON that they do not know are passed over.

-- Whether a sender may go on after a row. If not, the copy is new or was restored, and the sender starts over.
CREATE OR REPLACE FUNCTION skillgate_copy.has_had(row_hash text, row_time bigint) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT EXISTS (SELECT FROM skillgate_copy.rows WHERE left(hash, 64) = left(row_hash, 64))
		OR row_time < (SELECT pruned_before FROM skillgate_copy.state)
$$;

CREATE OR REPLACE FUNCTION skillgate_copy.lacks(digests json) RETURNS SETOF text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
	SELECT asked FROM json_array_elements_text(digests) asked
	WHERE NOT EXISTS (SELECT FROM skillgate_copy.blobs WHERE digest = asked)
$$;

-- Adds a batch, and gives the number of rows that were new. The server works out who the sender is, and what
-- a row or a blob is known by, so no sender can pass for another or take the place of something still to come.
CREATE OR REPLACE FUNCTION skillgate_copy.receive(about jsonb, new_rows json, new_blobs json) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	me text := encode(sha256(convert_to(json_build_array(session_user, about->>'host', about->>'key')::text, 'UTF8')), 'hex');
	my_name text := left(about->>'host', 200) || '/' || left(me, 12);
	pruned bigint := greatest((about->>'prunedBefore')::bigint, (SELECT pruned_before FROM skillgate_copy.state));
	r record;
	print bytea;
	target text;
	may_start boolean;
	added integer := 0;
BEGIN
	IF current_setting('synchronous_commit') = 'off' THEN
		PERFORM set_config('synchronous_commit', 'on', true);
	END IF;
	-- A caller that leaves its transaction open would hold up every export.
	PERFORM set_config('idle_in_transaction_session_timeout', '10s', true);
	-- This lock makes the batches of one sender take turns.
	INSERT INTO skillgate_copy.senders (sender, name, role, account, version, revisions, last_contact)
	VALUES (me, my_name, session_user, left(about->>'user', 200), left(about->>'version', 200),
		jsonb_build_object('system', left(about#>>'{revisions,system}', 200), 'user', left(about#>>'{revisions,user}', 200)), now())
	ON CONFLICT (sender) DO UPDATE
	SET account = excluded.account, version = excluded.version, revisions = excluded.revisions, last_contact = excluded.last_contact;

	INSERT INTO skillgate_copy.blobs (digest, sender, kind, body)
	SELECT encode(sha256(bytes), 'hex'), me, kind, bytes
	FROM json_to_recordset(new_blobs) AS given (kind text, content text), decode(content, 'base64') bytes
	ON CONFLICT DO NOTHING;

	FOR r IN SELECT * FROM json_to_recordset(new_rows) AS given (id text, session text, seq bigint, time bigint, project text,
		host text, event text, effect text, rules text, body text, previous text, hash text, blobs text[])
	LOOP
		print := sha256(convert_to(json_build_array(
			r.id, r.session, r.seq, r.time, r.project, r.host, r.event, r.effect, r.rules, r.body, r.previous)::text, 'UTF8'));
		CONTINUE WHEN EXISTS (SELECT FROM skillgate_copy.rows WHERE left(hash, 64) = left(r.hash, 64) AND fingerprint = print);

		SELECT name INTO target FROM skillgate_copy.chains
		WHERE sender = me AND left(session, 200) = left(r.session, 200) AND session = r.session AND hash = r.previous AND seq < r.seq
		LIMIT 1 FOR UPDATE;
		IF target IS NULL THEN
			-- A chain may start after rows that were pruned, or branch off another, as on a clone or after a restore.
			may_start := r.seq = 1 OR r.time < pruned OR EXISTS (
				SELECT FROM skillgate_copy.rows WHERE left(hash, 64) = left(r.previous, 64) AND seq::numeric + 1 = r.seq);
			-- Otherwise the sender's ledger has a break. It is kept as it is, for verification to name.
			IF NOT may_start THEN
				SELECT name INTO target FROM skillgate_copy.chains
				WHERE sender = me AND left(session, 200) = left(r.session, 200) AND session = r.session AND seq < r.seq
				ORDER BY last_time DESC LIMIT 1 FOR UPDATE;
			END IF;
		END IF;
		IF target IS NULL THEN
			-- A chain is named by its session's id if that is free. The lock is only tried, so nobody waits for a name.
			IF length(r.session) BETWEEN 1 AND 200 AND r.session !~ '@|^skillgate:' AND pg_try_advisory_xact_lock(hashtextextended(r.session, 0)) THEN
				SELECT r.session INTO target WHERE NOT EXISTS (SELECT FROM skillgate_copy.chains WHERE name = r.session);
			END IF;
			target := coalesce(target, left(r.session, 200) || '@' || nextval('skillgate_copy.chain_numbers'));
			INSERT INTO skillgate_copy.chains (name, sender, machine, session, project, host, start, seq, hash, first_time, last_time)
			VALUES (target, me, my_name, r.session, r.project, r.host, CASE WHEN may_start THEN r.seq ELSE 1 END, r.seq, r.hash, r.time, r.time);
		END IF;

		INSERT INTO skillgate_copy.rows (chain, id, seq, time, project, host, event, effect, rules, body, previous, hash, fingerprint, gates_off)
		VALUES (target, r.id, r.seq, r.time, r.project, r.host, r.event, r.effect, r.rules, r.body, r.previous, r.hash, print,
			r.body LIKE '%"stage":"disabled"%' AND r.event <> 'control' AND r.session NOT LIKE 'skillgate:run:%' AND r.host <> 'settle');
		UPDATE skillgate_copy.chains SET seq = r.seq, hash = r.hash, last_time = greatest(last_time, r.time),
			blobs = ARRAY(SELECT DISTINCT unnest(blobs || r.blobs))
		WHERE name = target;
		added := added + 1;
	END LOOP;
	RETURN added;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA skillgate_copy FROM PUBLIC;
