
-- From this version on, a row's body may be a zstd frame that was made with 2.dictionary.
CREATE INDEX ledger_by_time ON ledger (time);
CREATE INDEX ledger_by_project ON ledger (project);
CREATE INDEX sessions_by_end ON sessions (last_time, session);
