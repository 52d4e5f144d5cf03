"""A project's keys."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from upheld.server.views import Page, Paging
from upheld.service.keys import service as keys
from upheld.service.keys.views import KeyForm, KeyView, NewKey, RevokedKey
from upheld_api.routing import Admin, Service, Viewer, api_router

router = api_router("keys")


@router.post("/keys", status_code=201)
def create_key(form: KeyForm, caller: Admin, runtime: Service) -> NewKey:
    """Create a key. The reply is the only place that shows it."""
    with runtime.transaction() as db:
        return keys.create(db, caller.project_id, form)


@router.get("/keys")
def list_keys(paging: Annotated[Paging, Query()], caller: Admin, runtime: Service) -> Page[KeyView]:
    """The project's keys, newest first, revoked ones too."""
    with runtime.transaction() as db:
        return keys.page(db, caller.project_id, paging)


@router.get("/key")
def get_own_key(caller: Viewer, runtime: Service) -> KeyView:
    """The key that makes this call, or that this session acts as."""
    with runtime.transaction() as db:
        return keys.own(db, caller)


@router.delete("/keys/{key_id}")
def revoke_key(key_id: UUID, caller: Admin, runtime: Service) -> RevokedKey:
    """Revoke a key. If it was the last admin key, `warning` says how to get another."""
    with runtime.transaction() as db:
        return keys.revoke(db, caller.project_id, key_id)
