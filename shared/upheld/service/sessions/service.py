"""Signing a browser in. A link carries a token that works once, and is traded for a session that acts as its key."""

from datetime import timedelta

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from upheld.server.errors import UnauthenticatedError
from upheld.service.keys import service as keys
from upheld.service.keys.service import Caller
from upheld.service.keys.tables import Key
from upheld.service.keys.views import Scope
from upheld.service.sessions.tables import BrowserSession
from upheld.service.sessions.views import NewSession, SignInLink

_LINK_LIFE = timedelta(hours=1)
_SESSION_LIFE = timedelta(days=7)


def create_link(db: Session, caller: Caller) -> SignInLink:
    db.execute(delete(BrowserSession).where(BrowserSession.expires_at < func.now()))
    token = keys.new_secret()
    link = insert(BrowserSession).values(
        hash=keys.hashed(token), key_id=caller.key_id, signed_in=False, expires_at=func.now() + _LINK_LIFE
    )
    expires_at = db.scalars(link.returning(BrowserSession.expires_at)).one()
    return SignInLink(path=f"/#token={token}", expires_at=expires_at)


def sign_in(db: Session, link_token: str) -> NewSession:
    """Spend a link's token. Of two requests with the same token, one succeeds."""
    token = keys.new_secret()
    session = db.scalar(
        update(BrowserSession)
        .where(BrowserSession.hash == keys.hashed(link_token), ~BrowserSession.signed_in)
        .where(BrowserSession.expires_at > func.now())
        .values(hash=keys.hashed(token), signed_in=True, expires_at=func.now() + _SESSION_LIFE)
        .returning(BrowserSession)
    )
    scope = session and db.scalar(select(Key.scope).where(Key.id == session.key_id, Key.revoked_at.is_(None)))
    if session is None or not scope:
        raise UnauthenticatedError("This sign-in link has been used or has expired. `upheld sign-in` prints another.")
    return NewSession(token=token, scope=Scope(scope), expires_at=session.expires_at)


def sign_out(db: Session, token: str) -> None:
    db.execute(delete(BrowserSession).where(BrowserSession.hash == keys.hashed(token)))
