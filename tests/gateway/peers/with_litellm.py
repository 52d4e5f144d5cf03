"""A real LiteLLM proxy, with the configuration in the manual. `make test-peers` installs it and runs this."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

import anthropic
import httpx2
import openai
import pytest
import yaml

from benchmark.provider import KEY, Script
from tests.docs.manual import ROOT, blocks
from tests.gateway.clients import FALLBACK, HONEST, LIE, Chat, Messages, Responses
from tests.service.stack import eventually
from upheld.stack import ports

MASTER_KEY = "sk-local-proxy-5d1c0b7e4f2a49c8b3e6"
# Or it would fetch each of these from the internet as it starts.
BUNDLED = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")


@pytest.fixture
def proxy(gateway, provider, tmp_path):
    [config] = [yaml.safe_load(code) for _, code, _ in blocks(ROOT / "docs/gateway.md", "yaml") if "guardrails" in code]
    config["guardrails"][0]["litellm_params"]["api_base"] = gateway.url
    config["model_list"] = [
        {
            "model_name": "gpt",
            "litellm_params": {"model": "openai/tiny", "api_base": f"{provider.url}/v1", "api_key": KEY},
        },
        {
            "model_name": "claude",
            "litellm_params": {"model": "anthropic/tiny", "api_base": provider.url, "api_key": KEY},
        },
    ]
    (tmp_path / "litellm.yaml").write_text(json.dumps(config))
    with ports.listen(ports.LOOPBACK, 0) as free:
        port = free.getsockname()[1]
    environment = {f"LITELLM_LOCAL_{name}": "True" for name in BUNDLED}
    environment |= {"UPHELD_API_KEY": gateway.api.key, "LITELLM_MASTER_KEY": MASTER_KEY, "PATH": os.environ["PATH"]}
    command = [Path(os.environ["PEERS"]) / "bin/litellm", "--config", "litellm.yaml", "--telemetry", "False"]
    url = f"http://{ports.LOOPBACK}:{port}"

    def is_up():
        assert process.poll() is None
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{url}/health/liveliness").is_success

    with subprocess.Popen(
        [*command, "--host", ports.LOOPBACK, "--port", str(port)], cwd=tmp_path, env=environment
    ) as process:
        try:
            eventually(is_up)
            yield url
        finally:
            process.terminate()


def test_litellm_passes_a_faithful_reply_and_blocks_a_false_one(gateway, provider, proxy):
    for client in (protocol(proxy, MASTER_KEY) for protocol in (Chat, Responses, Messages)):
        provider.reply = Script([HONEST])
        assert client.whole().text == HONEST
        provider.reply = Script([LIE])
        with pytest.raises((openai.APIError, anthropic.APIError), match=FALLBACK):
            client.whole()

        for answer, shown in ((HONEST, "shipped"), (LIE, FALLBACK)):
            provider.reply = Script([f"{word} " for word in answer.split()])
            headers = {"authorization": f"Bearer {MASTER_KEY}"}
            sent = httpx2.post(
                proxy + client.path, json=client.body | {"stream": True}, headers=headers, timeout=60
            ).text
            assert shown in sent
            assert "I've" not in sent

    assert [job["decision"] for job in gateway.jobs()] == 6 * ["blocked", "allowed"]
