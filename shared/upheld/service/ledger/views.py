"""What the API accepts and shows for the ledger."""

from typing import Any

from upheld.server.views import View


class EntryView(View):
    entry: dict[str, Any]
    hash: str
