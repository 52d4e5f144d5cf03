"""The base class of every table, and the columns that many have.

A table that holds anything of a job's text refers to `jobs` with `job_reference()`, which is how erasure reaches it.
"""

from datetime import datetime
from typing import Annotated, Any, ClassVar
from uuid import UUID, uuid4

from sqlalchemy import JSON, DateTime, ForeignKey, MetaData, Text, func
from sqlalchemy.orm import DeclarativeBase, mapped_column

Json = dict[str, Any]
Id = Annotated[UUID, mapped_column(primary_key=True, default=uuid4)]
Now = Annotated[datetime, mapped_column(server_default=func.now())]
ProjectId = Annotated[UUID, mapped_column(ForeignKey("projects.id"))]

APPEND_ONLY = {"info": {"append_only": True}}
"""Table arguments that leave the app's role only SELECT and INSERT."""


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
            "ix": "%(table_name)s_%(column_0_N_name)s_idx",
        }
    )
    type_annotation_map: ClassVar = {str: Text, datetime: DateTime(timezone=True), Json: JSON(none_as_null=True)}


def job_reference() -> ForeignKey:
    """A reference whose row goes when the job is erased."""
    return ForeignKey("jobs.id", ondelete="CASCADE")
