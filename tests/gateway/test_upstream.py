import pytest
from starlette.datastructures import Headers

from upheld.providers.connections import Endpoint
from upheld_api.gateway.upstream import provider_request

KEY = "key-of-the-provider"


def request_to(base_url):
    """The request is built and never sent."""
    endpoint = Endpoint(api="openai", model="tiny", base_url=base_url, key=KEY)
    return provider_request(endpoint, "/chat/completions", {}, Headers({"api-key": "the app's"}), timeout=1)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_azure_address_works_as_pasted_and_gets_the_key_in_its_own_header(ending):
    deployment = "https://shop.example/openai/deployments/tiny"

    request = request_to(f"{deployment}{ending}?api-version=2024-10-21")

    assert str(request.url) == f"{deployment}/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == KEY


def test_another_server_keeps_its_query_and_gets_only_a_bearer_token():
    request = request_to("https://llm.example/v1?team=a")

    assert str(request.url) == "https://llm.example/v1/chat/completions?team=a"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert "api-key" not in request.headers
