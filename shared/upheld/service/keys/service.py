"""API keys: who is calling, and what they may do."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.errors import BusyError, ForbiddenError, NotFoundError, UnauthenticatedError
from upheld.server.views import Page, Paging, paginate
from upheld.service.keys.tables import Key
from upheld.service.keys.views import KeyForm, KeyView, NewKey, RevokedKey, Scope
from upheld.service.projects.tables import Project
from upheld.service.sessions.tables import BrowserSession

_RIGHTS = {
    Scope.SUBMIT: {Scope.SUBMIT},
    Scope.READ: {Scope.READ},
    Scope.REVIEW: {Scope.READ, Scope.REVIEW},
    Scope.ADMIN: set(Scope),
}
_WAY_BACK = (
    "That was the project's last admin key, so nobody can change the project or create a key. Whoever runs the "
    "service can make a new one, with the operator's key: `upheld keys create admin --scope admin --project {}`."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    """The holder of a project's key."""

    project_id: UUID
    key_id: UUID
    scope: Scope
    policy_version: int

    def require(self, scope: Scope) -> None:
        if scope not in _RIGHTS[self.scope]:
            raise ForbiddenError(f"This needs a key with the scope {scope}, and this key has {self.scope}.")

    def may_read(self, job: Job) -> bool:
        """Whether it may see this job of its project."""
        return self.scope is not Scope.SUBMIT or job.key_id == self.key_id


_SESSION_KEY = select(BrowserSession.key_id).where(
    BrowserSession.hash == bindparam("hash"), BrowserSession.signed_in, BrowserSession.expires_at > func.now()
)
_CALLER = (
    select(Key.id, Key.project_id, Key.scope, Key.rate_limit, Project.policy_version)
    .join(Project)
    .where((Key.hash == bindparam("hash")) | (Key.id == _SESSION_KEY.scalar_subquery()), Key.revoked_at.is_(None))
)


def new_secret() -> str:
    return f"upheld_{secrets.token_hex(24)}"


def authenticate(runtime: Runtime, secret: str) -> Caller:
    """Who holds this key, or this session of a key. The request counts against the key's rate limit."""
    caller, rate = identify(runtime, secret)
    count_request(runtime, caller, rate)
    return caller


def identify(runtime: Runtime, secret: str) -> tuple[Caller, int]:
    """The caller, and the requests a minute that its key may make."""
    with runtime.statement() as db:
        key = db.connection().execute(_CALLER, {"hash": hashed(secret)}).first()
    if key is None:
        raise UnauthenticatedError("This key is unknown or revoked.")
    caller = Caller(project_id=key.project_id, key_id=key.id, scope=Scope(key.scope), policy_version=key.policy_version)
    return caller, min(key.rate_limit or runtime.settings.rate_limit, runtime.settings.rate_limit)


def count_request(runtime: Runtime, caller: Caller, rate: int) -> None:
    if wait := runtime.broker.throttle(str(caller.key_id), rate):
        raise BusyError(f"This key is past its rate limit of {rate:,} requests a minute.", wait)


def is_operator(runtime: Runtime, secret: str) -> bool:
    """Whether this is UPHELD_OPERATOR_KEY, which manages projects and belongs to none."""
    key = runtime.settings.operator_key
    return key is not None and hmac.compare_digest(hashed(secret), hashed(key.get_secret_value()))


def create(db: Session, project_id: UUID, form: KeyForm) -> NewKey:
    secret = new_secret()
    key = Key(project_id=project_id, hash=hashed(secret), **form.model_dump())
    db.add(key)
    db.flush()
    return NewKey(key=secret, **KeyView.model_validate(key).model_dump())


def own(db: Session, caller: Caller) -> KeyView:
    return KeyView.model_validate(db.get_one(Key, caller.key_id))


def page(db: Session, project_id: UUID, paging: Paging) -> Page[KeyView]:
    query = select(Key).where(Key.project_id == project_id)
    return paginate(db, query, [Key.created_at, Key.id], paging, KeyView.model_validate)


def revoke(db: Session, project_id: UUID, key_id: UUID) -> RevokedKey:
    """The key stops working at once. Even the last admin key does, since it may have leaked."""
    # So that of two admins who revoke their keys at once, the second is warned.
    admins = select(Key.id).filter_by(project_id=project_id, scope=Scope.ADMIN, revoked_at=None).order_by(Key.id)
    is_last_admin = db.scalars(admins.with_for_update(key_share=True)).all() == [key_id]
    key = db.scalar(select(Key).where(Key.project_id == project_id, Key.id == key_id))
    if key is None:
        raise NotFoundError(f"There is no key {key_id}.")
    key.revoked_at = key.revoked_at or db.scalar(select(func.now()))
    warning = _WAY_BACK.format(project_id) if is_last_admin else None
    return RevokedKey(warning=warning, **KeyView.model_validate(key).model_dump())


def adopt(db: Session, project_id: UUID, secret: str) -> bool:
    """Make UPHELD_API_KEY an admin key, in place of its earlier value. False if it has been revoked."""
    key = db.scalar(select(Key).where(Key.hash == hashed(secret)))
    if key is not None and key.scope != Scope.ADMIN:
        raise InputError(
            f"UPHELD_API_KEY holds the {key.scope} key {key.name!r}, and here it must hold an admin key. "
            "Unset it, or set it to an admin key."
        )
    db.execute(delete(Key).where(Key.from_settings, Key.hash != hashed(secret), Key.revoked_at.is_(None)))
    if key is None:
        db.add(
            Key(
                project_id=project_id, name="UPHELD_API_KEY", scope=Scope.ADMIN, hash=hashed(secret), from_settings=True
            )
        )
    return key is None or key.revoked_at is None


def hashed(secret: str) -> bytes:
    # A generated key has 192 random bits, so a slow hash would add latency and no safety.
    return hashlib.sha256(secret.encode()).digest()
