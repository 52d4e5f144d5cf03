"""Signing a browser in and out. The token is the only credential, so `/session` takes no key."""

from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from upheld.service.sessions import service as sessions
from upheld.service.sessions.views import NewSession, SignInLink
from upheld_api.errors import ErrorReply
from upheld_api.routing import Service, Viewer, api_router

Token = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
_links = api_router("sessions")
router = APIRouter()


@_links.post("/sign-in-links", status_code=201)
def create_sign_in_link(caller: Viewer, runtime: Service) -> SignInLink:
    """A link that signs one browser in as this key."""
    with runtime.transaction() as db:
        return sessions.create_link(db, caller)


@router.post("/session", status_code=201, tags=["sessions"], responses={401: {"model": ErrorReply}})
def sign_in(token: Token, runtime: Service) -> NewSession:
    """Trade the token of a link, sent as the bearer token, for a session."""
    with runtime.transaction() as db:
        return sessions.sign_in(db, token.credentials)


@router.delete("/session", status_code=204, tags=["sessions"])
def sign_out(token: Token, runtime: Service) -> None:
    """End the session whose token is sent."""
    with runtime.transaction() as db:
        sessions.sign_out(db, token.credentials)


router.include_router(_links)
