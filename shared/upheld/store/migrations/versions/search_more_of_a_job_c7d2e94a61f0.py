"""Search more of a job, list its question, and trim the names of baselines."""

import sqlalchemy as sa
from alembic import op

revision = "c7d2e94a61f0"
down_revision = "42324a38f6d5"

# Takes off accents, and turns punctuation into spaces: Postgres would keep an address or "ORD-48040" as other words.
_SEARCH_TEXT = r"""CREATE FUNCTION search_text(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT regexp_replace(
        replace(translate(
            regexp_replace(normalize($1, NFKD), '[\u0300-\u036f]', '', 'g'), 'øØłŁđĐ', 'oOlLdD'), 'ß', 'ss'),
        '[!-/:-@[-`{-~\u00a1-\u00bf\u2010-\u2044\u20a0-\u20cf]', ' ', 'g')
$$"""
_WORDS = """strip(to_tsvector('english_whole', search_text(left(
    coalesce(request #>> '{case,id}', request ->> 'name', '') || ' ' || coalesce(trace_id, '') || ' ' ||
    coalesce(request #>> '{case,answer}', '') || ' ' ||
    coalesce(request #>> '{case,question}', request ->> 'question', '') || ' ' ||
    coalesce(jsonb_path_query_array(
        metadata, 'strict $.** ? (@.type() == "string" || @.type() == "number")')::text, ''), 100000))))"""
_QUESTION = """left(
    coalesce(request #>> '{case,question}', split_part(request ->> 'question', chr(10), 1)), 160)"""
_TRIM_BASELINES = """UPDATE evaluation_baselines SET name = btrim(name) WHERE id IN (
    SELECT DISTINCT ON (project_id, btrim(name)) id FROM evaluation_baselines
    ORDER BY project_id, btrim(name), name = btrim(name) DESC, pinned_at DESC)"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_SEARCH_TEXT)
    # A hardened server gives this to no role by default.
    op.execute("GRANT EXECUTE ON FUNCTION search_text TO PUBLIC")
    # English with no stop words, since "Will" and "May" are names too.
    op.execute("CREATE TEXT SEARCH DICTIONARY english_whole (TEMPLATE = snowball, LANGUAGE = english)")
    op.execute("CREATE TEXT SEARCH CONFIGURATION english_whole (COPY = english)")
    op.execute("ALTER TEXT SEARCH CONFIGURATION english_whole ALTER MAPPING REPLACE english_stem WITH english_whole")
    # One statement, so that the table is rewritten once.
    op.get_bind().exec_driver_sql(
        f"ALTER TABLE jobs DROP words, ADD words tsvector GENERATED ALWAYS AS ({_WORDS}) STORED NOT NULL, "
        f"ADD question text GENERATED ALWAYS AS ({_QUESTION}) STORED"
    )
    op.create_index(op.f("jobs_words_idx"), "jobs", ["words"], postgresql_using="gin")
    # The planner's statistics would keep samples of them after an erasure.
    op.execute("ALTER TABLE jobs ALTER words SET STATISTICS 0, ALTER question SET STATISTICS 0")
    op.execute(sa.text(_TRIM_BASELINES))
