import type { Schema } from '#event-store';

import { createShownRedactions } from '../files/shown-redactions.migration.ts';
import { ShownRedactionRow } from '../files/shown-redaction.entity.ts';
import { Skill, SkillCopyRow, SkillFileRow } from '../skills/skill.entity.ts';
import { DocumentRow } from './document.entity.ts';

const DOCUMENTS_SQL = `
  CREATE TABLE knowledge.scopes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant text NOT NULL,
    corpus text NOT NULL,
    agent_id text NOT NULL,
    user_id text NOT NULL,
    team text NOT NULL,
    revision bigint NOT NULL DEFAULT 1,
    chunk_count bigint NOT NULL DEFAULT 0,
    removed_documents bigint NOT NULL DEFAULT 0,
    removed_chunks bigint NOT NULL DEFAULT 0,
    vector_revision bigint NOT NULL DEFAULT 0,
    embed_model text NOT NULL DEFAULT '',
    embed_cursor bigint NOT NULL DEFAULT 0,
    embed_failures integer NOT NULL DEFAULT 0,
    embed_due_at timestamptz,
    UNIQUE (tenant, user_id, corpus, agent_id, team)
  );
  CREATE INDEX ON knowledge.scopes (embed_due_at) WHERE embed_due_at IS NOT NULL;

  CREATE TABLE knowledge.documents (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    scope_id bigint NOT NULL REFERENCES knowledge.scopes ON DELETE CASCADE,
    path text COLLATE "C" NOT NULL,
    kind text NOT NULL,
    title text NOT NULL,
    content bytea NOT NULL,
    digest text NOT NULL,
    details json NOT NULL,
    names text[] NOT NULL,
    day integer,
    valid_from timestamptz,
    valid_until timestamptz,
    chunk_count integer NOT NULL,
    revision bigint NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (scope_id, path)
  );
  CREATE INDEX ON knowledge.documents (scope_id, revision);
  CREATE INDEX ON knowledge.documents USING gin (names) WHERE names <> '{}';

  CREATE TABLE knowledge.chunks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    scope_id bigint NOT NULL,
    document_id bigint NOT NULL REFERENCES knowledge.documents ON DELETE CASCADE,
    digest text NOT NULL,
    start_line integer NOT NULL,
    end_line integer NOT NULL,
    heading text NOT NULL,
    text text NOT NULL,
    terms bytea NOT NULL
  ) WITH (toast_tuple_target = 8000);
  CREATE INDEX ON knowledge.chunks (document_id);
  CREATE INDEX ON knowledge.chunks (scope_id, id);

  -- real[] casts to pgvector's type, so the extension can come or go without a migration.
  CREATE TABLE knowledge.vectors (
    chunk_id bigint PRIMARY KEY REFERENCES knowledge.chunks ON DELETE CASCADE,
    scope_id bigint NOT NULL,
    model text NOT NULL,
    revision bigint NOT NULL,
    dimensions integer NOT NULL,
    vector real[] NOT NULL
  );
  ALTER TABLE knowledge.vectors ALTER vector SET STORAGE EXTERNAL;
  CREATE INDEX ON knowledge.vectors (scope_id, model, revision);

  CREATE TABLE knowledge.relations (
    scope_id bigint NOT NULL REFERENCES knowledge.scopes ON DELETE CASCADE,
    source text COLLATE "C" NOT NULL,
    target text COLLATE "C" NOT NULL,
    type text NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_until timestamptz NOT NULL,
    properties json NOT NULL,
    PRIMARY KEY (scope_id, source, target, type, valid_from)
  );
  CREATE INDEX ON knowledge.relations (scope_id, target, source);

  -- user_id is null for the file that all of an agent's users see.
  CREATE TABLE knowledge.context_files (
    tenant text NOT NULL,
    agent_id text NOT NULL,
    user_id text,
    name text NOT NULL,
    content bytea NOT NULL,
    template_digest text NOT NULL
  );
  CREATE UNIQUE INDEX ON knowledge.context_files
    (tenant, agent_id, (user_id IS NULL), coalesce(user_id, ''), name);
  CREATE INDEX ON knowledge.context_files (tenant, user_id, agent_id);`;

const SKILLS_SQL = `
  -- owner_agent is empty for a skill that an administrator imported.
  CREATE TABLE knowledge.skills (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant text NOT NULL,
    slug text COLLATE "C" NOT NULL,
    owner_agent text NOT NULL,
    owner_user text NOT NULL,
    visibility text NOT NULL,
    grants text[] NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    version integer NOT NULL,
    digest text NOT NULL,
    UNIQUE (tenant, owner_agent, owner_user, slug)
  );
  CREATE UNIQUE INDEX ON knowledge.skills (tenant, slug)
    WHERE visibility = 'public' OR owner_agent = '';

  CREATE TABLE knowledge.skill_files (
    skill_id bigint NOT NULL REFERENCES knowledge.skills ON DELETE CASCADE,
    version integer NOT NULL,
    path text COLLATE "C" NOT NULL,
    executable boolean NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (skill_id, version, path)
  );

  CREATE TABLE knowledge.skill_copies (
    folder text NOT NULL,
    slug text COLLATE "C" NOT NULL,
    tenant text NOT NULL,
    agent_id text NOT NULL,
    user_id text NOT NULL,
    digest text NOT NULL,
    PRIMARY KEY (folder, slug)
  );
  CREATE INDEX ON knowledge.skill_copies (tenant, slug);`;

export const knowledgeSchema: Schema = {
  name: 'knowledge',
  // Scopes, chunks, vectors and relations are leased, counted or written in bulk, and context
  // files have no primary key, so those have none.
  entities: [DocumentRow, Skill, SkillFileRow, SkillCopyRow, ShownRedactionRow],
  migrations: [
    { name: 'CreateDocuments', at: '2026-12-25T07:10:00Z', sql: DOCUMENTS_SQL },
    { name: 'CreateSkills', at: '2026-12-25T07:11:00Z', sql: SKILLS_SQL },
    createShownRedactions,
  ],
};
