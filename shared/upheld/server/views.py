"""What the API accepts and shows for server."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from sqlalchemy import Select, literal, tuple_
from sqlalchemy.orm import InstrumentedAttribute, Session

from upheld.errors import ONE_LINE, InputError

T = TypeVar("T")
Row = TypeVar("Row")
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=ONE_LINE)]
Version = Annotated[int, Field(ge=1, lt=2**31)]


class Form(BaseModel):
    """A request that changes a setting. A misspelt field is an error, since ignoring it would leave a default."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class View(BaseModel):
    """What a reply shows of a row."""

    model_config = ConfigDict(
        from_attributes=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


class Paging(Form):
    """Which page of a list to show."""

    cursor: str | None = None
    """The `next_cursor` of the page before."""
    limit: int = Field(default=50, ge=1, le=500)


class Page(View, Generic[T]):
    items: list[T]
    next_cursor: str | None = None


def paginate(
    db: Session,
    query: Select[Row],
    order: list[InstrumentedAttribute[Any]],
    paging: Paging,
    view: Callable[[Row], T],
    *,
    descending: bool = True,
) -> Page[T]:
    """One page of a query, by columns that are unique together. A late page costs no more than the first."""
    if paging.cursor:
        place, last = tuple_(*order), tuple_(*_read_cursor(paging.cursor, order))
        query = query.where(place < last if descending else place > last)
    query = query.order_by(*(column.desc() if descending else column for column in order))
    rows = db.scalars(query.limit(paging.limit + 1)).all()
    cursor = None
    if len(rows) > paging.limit:
        values = [getattr(rows[-2], column.key) for column in order]
        cursor = urlsafe_b64encode(orjson.dumps(values)).decode().rstrip("=")
    return Page(items=[view(row) for row in rows[: paging.limit]], next_cursor=cursor)


def _read_cursor(cursor: str, order: list[InstrumentedAttribute[Any]]) -> list[Any]:
    bounded: dict[type, Any] = {str: Name, int: Version}
    try:
        values = orjson.loads(urlsafe_b64decode(cursor + "=="))
        return [
            literal(TypeAdapter(bounded.get(kind := column.type.python_type, kind)).validate_python(value), column.type)
            for column, value in zip(order, values, strict=True)
        ]
    except (ValueError, TypeError):
        raise InputError("cursor: not one that this list gave.") from None
