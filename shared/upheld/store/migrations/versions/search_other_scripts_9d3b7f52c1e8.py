"""Search text in other scripts, and find jobs by when they ended."""

from alembic import op

revision = "9d3b7f52c1e8"
down_revision = "c7d2e94a61f0"

_ARABIC = r"[\u0621-\u0655]"
_ARABIC_ARTICLE = "[وف]?(?:[بك]?ال|لل)"
_HAMZA = r"[\u0653-\u0655]"
_UNSPACED = r"[\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
# Accents, Arabic vowel signs and stretching, the Devanagari nukta, joiners, direction marks and variation selectors.
_OPTIONAL_MARKS = r"[\u0300-\u036f\u061c\u0640\u064b-\u0652\u0670\u093c\u200c-\u200f\ufe00-\ufe0f]"
_PUNCTUATION_AND_EMOJI = (
    r"[\u00a1-\u00bf\u060c\u061b\u061f\u066a-\u066d\u06d4\u0964\u0965\u200b\u2010-\u206f\u20a0-\u20cf"
    r"\u2190-\u2bff\u3001-\u3004\u3008-\u3020\u30fb\U0001f000-\U0001faff]"
)
_CYRILLIC = "АБВГҐДЕЄЖЗИІЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ"
_DIGITS = "".join(chr(zero + digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10))
_VARIANTS, _PLAIN = "øØłŁđĐةى" + _CYRILLIC + _DIGITS, "oOlLdDهي" + _CYRILLIC.lower() + "0123456789" * 3

# It leaves nothing to the database's locale: under "C", Postgres takes all that is not ASCII for a lowercase letter.
_SEARCH_LETTERS = rf"""CREATE FUNCTION search_letters(words text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$ BEGIN
    IF octet_length(words) = length(words) THEN RETURN words; END IF;
    -- The Russian short i is a letter of its own, which the stemmer needs.
    words := regexp_replace(normalize(words, NFKD), '[иИ]\u0306', 'й', 'g');
    words := regexp_replace(words, '{_OPTIONAL_MARKS}', '', 'g');
    words := regexp_replace(words, '{_PUNCTUATION_AND_EMOJI}', ' ', 'g');
    words := regexp_replace(words, '(?<!{_ARABIC}){_ARABIC_ARTICLE}(?={_ARABIC}{{2}})', '', 'g');
    words := normalize(regexp_replace(words, '{_HAMZA}', '', 'g'), NFC);
    words := replace(translate(words, '{_VARIANTS}', '{_PLAIN}'), 'ß', 'ss');
    -- Chinese and Japanese have no spaces, so a run becomes a phrase of its characters and their pairs.
    -- ABC becomes «ABC», then «A A AB B BC C C», then "A AB B BC C".
    words := regexp_replace(words, '{_UNSPACED}+', '«\&»', 'g');
    words := regexp_replace(words, '{_UNSPACED}', '\& \& \&', 'g');
    words := regexp_replace(words, '«. | .»', '"', 'g');
    -- Postgres refuses a tsvector of over 1 MB, in which a character takes up to four bytes.
    RETURN left(words, 200000);
END $$"""
# A body in this form is bound to the function that it calls, so it works under the empty search path of a restore.
_SEARCH_TEXT = r"""CREATE OR REPLACE FUNCTION search_text(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN regexp_replace(search_letters($1), '[!-/:-@[-`{-~]', ' ', 'g')"""
_INDEX_JOBS_AGAIN = """UPDATE jobs SET request = request
    WHERE concat(request, metadata, trace_id) ~ '[^[:ascii:]]'"""
_MEMORY_WORDS = "to_tsvector('search_words', search_letters(left(text, 10000) || ' ' || coalesce(question, '')))"


def upgrade() -> None:
    run = op.get_bind().exec_driver_sql
    run(_SEARCH_LETTERS)
    run("GRANT EXECUTE ON FUNCTION search_letters TO PUBLIC")
    run(_SEARCH_TEXT)
    # Both configurations stem words that are not ASCII as Russian, which leaves those of other scripts alone.
    run("CREATE TEXT SEARCH DICTIONARY russian_whole (TEMPLATE = snowball, LANGUAGE = russian)")
    run("CREATE TEXT SEARCH CONFIGURATION search_words (COPY = english)")
    for name in ("search_words", "english_whole"):
        run(f"ALTER TEXT SEARCH CONFIGURATION {name} ALTER MAPPING FOR word, hword, hword_part WITH russian_whole")
    run(_INDEX_JOBS_AGAIN)
    run(f"ALTER TABLE memories DROP words, ADD words tsvector GENERATED ALWAYS AS ({_MEMORY_WORDS}) STORED NOT NULL")
    # The planner's statistics would keep samples of them after an erasure.
    run("ALTER TABLE memories ALTER words SET STATISTICS 0")
    op.create_index(op.f("memories_words_idx"), "memories", ["words"], postgresql_using="gin")
    op.create_index(op.f("jobs_project_id_finished_at_idx"), "jobs", ["project_id", "finished_at"])
