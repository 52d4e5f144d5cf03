"""Finds the newest rows that match words or metadata, quickly whether the matches are common or rare.

Their indexes know nothing of time. Common matches are best found by reading back from the newest row, and rare ones
through the index. Postgres keeps no statistics of users' text to tell it which it has, so we look and see.
"""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar
from uuid import UUID

from sqlalchemy import ColumnElement, Select, exists, func, select, text
from sqlalchemy.orm import Session, load_only

from upheld.queue.tables import Job
from upheld.server.views import Page, Paging, paginate
from upheld.service.memory.tables import Memory

T = TypeVar("T")
Row = TypeVar("Row", Job, Memory)
_DEPTHS = (1_000, 4_000, 16_000)
_START_OF_ID = re.compile(r"(?:[0-9a-f]-?){8,32}", re.IGNORECASE)


def matching(db: Session, project_id: UUID, search: str) -> ColumnElement[bool]:
    """The condition that a job's id starts with this or, if that of none does, that it has all of these words."""
    if _START_OF_ID.fullmatch(search := search.strip()):
        digits = search.replace("-", "")
        by_id = Job.id.between(UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f")))
        if db.scalar(select(exists().where(by_id, Job.project_id == project_id))):
            return by_id
    # Words such as "the" are ignored, unless there are no others.
    query = func.plainto_tsquery("search_words", func.search_text(search))
    if not db.scalar(select(func.numnode(query))):
        query = func.plainto_tsquery("english_whole", func.search_text(search))
    return Job.words.bool_op("@@")(query)


def newest(
    db: Session,
    table: type[Row],
    rows: Select[Row],
    conditions: Sequence[ColumnElement[bool]],
    paging: Paging,
    view: Callable[[Row], T],
) -> Page[T]:
    """A page of those of `rows` that meet the conditions, newest first."""

    def page(query: Select[Row]) -> Page[T]:
        return paginate(db, query.where(*conditions), [table.created_at, table.id], paging, view)

    # A plan that was made for one value of a filter can be very slow for another.
    db.execute(text("SET LOCAL plan_cache_mode = force_custom_plan"))
    if not conditions:
        return page(rows)
    db.execute(text("SET LOCAL enable_bitmapscan = off"))
    for depth in _DEPTHS:
        deepest, one = rows.options(load_only(table.created_at)).offset(depth), Paging(cursor=paging.cursor, limit=1)
        horizon = paginate(db, deepest, [table.created_at, table.id], one, lambda row: row.created_at).items
        if not horizon:
            return page(rows)
        found = page(rows.where(table.created_at >= horizon[0]))
        if found.next_cursor:
            return found
        if len(found.items) / depth < paging.limit / _DEPTHS[-1]:
            break
    db.execute(text("SET LOCAL enable_bitmapscan = on"))
    db.execute(text("SET LOCAL enable_indexscan = off"))
    return page(rows)
