/** Entry N takes a database from format N to N + 1. Released entries never change. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE namespaces (name TEXT PRIMARY KEY, sealed_key BLOB NOT NULL) STRICT;

  CREATE TABLE secrets (
    namespace TEXT NOT NULL, name TEXT NOT NULL, sealed BLOB NOT NULL, updated_at INTEGER NOT NULL,
    PRIMARY KEY (namespace, name)
  ) STRICT;

  CREATE TABLE releases (
    sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, namespace TEXT NOT NULL, name TEXT NOT NULL,
    version TEXT NOT NULL, code_sha256 TEXT NOT NULL, dropped_at INTEGER, document TEXT NOT NULL
  ) STRICT;
  CREATE INDEX releases_by_name ON releases (namespace, name);

  CREATE TABLE live_changes (
    sequence INTEGER PRIMARY KEY, release_id TEXT NOT NULL REFERENCES releases (id) ON DELETE CASCADE,
    at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX live_changes_by_release ON live_changes (release_id);

  CREATE TABLE live (
    namespace TEXT NOT NULL, name TEXT NOT NULL, release_id TEXT NOT NULL REFERENCES releases (id),
    PRIMARY KEY (namespace, name)
  ) STRICT;

  CREATE TABLE entities (
    kind TEXT NOT NULL, namespace TEXT NOT NULL, name TEXT NOT NULL, document TEXT NOT NULL,
    PRIMARY KEY (kind, namespace, name)
  ) STRICT;

  CREATE TABLE notes (name TEXT PRIMARY KEY, text TEXT NOT NULL) STRICT;
  CREATE TABLE claims (name TEXT PRIMARY KEY, token TEXT NOT NULL, at INTEGER NOT NULL) STRICT;
  CREATE TABLE checkpoints (invoker TEXT PRIMARY KEY, position INTEGER NOT NULL) STRICT;
  CREATE TABLE payloads (name TEXT PRIMARY KEY, at INTEGER NOT NULL, bytes BLOB NOT NULL) STRICT;

  CREATE TABLE activations (
    id TEXT NOT NULL UNIQUE, namespace TEXT NOT NULL, name TEXT NOT NULL, start INTEGER NOT NULL,
    bytes INTEGER NOT NULL, summary TEXT NOT NULL, logs TEXT NOT NULL, result TEXT NOT NULL
  ) STRICT;
  CREATE INDEX activations_by_age ON activations (start, bytes);
  CREATE INDEX activations_by_namespace ON activations (namespace, start);
  CREATE INDEX activations_by_name ON activations (namespace, name, start)
  `,
  `
  CREATE TABLE bundles (version_id TEXT PRIMARY KEY, at INTEGER NOT NULL, document TEXT NOT NULL) STRICT;

  DROP INDEX activations_by_age;
  DROP INDEX activations_by_namespace;
  DROP INDEX activations_by_name;
  CREATE INDEX activations_by_namespace ON activations (namespace, start, bytes, name);

  ALTER TABLE activations ADD COLUMN sealed_input TEXT;
  ALTER TABLE activations ADD COLUMN ended INTEGER AS (summary ->> 'end');
  ALTER TABLE activations ADD COLUMN version TEXT AS (summary ->> 'version');
  ALTER TABLE activations ADD COLUMN failed INTEGER AS (summary ->> 'status' != 'success');
  ALTER TABLE activations ADD COLUMN took REAL AS (max(0, ended - (summary ->> 'acceptedAt')));
  CREATE INDEX activations_by_end ON activations (namespace, ended, name, version, failed, took)
  `,
];
