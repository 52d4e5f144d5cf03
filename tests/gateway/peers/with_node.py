"""OpenAI's Node SDK. `make test-peers` installs it and runs this."""

import json
import os
import subprocess

from benchmark.provider import Script
from tests.gateway.clients import FALLBACK, GREETING, LIE, Chat, Responses

PROGRAM = """
import OpenAI from "openai";

const client = new OpenAI({ maxRetries: 0 });
const [chat, response] = JSON.parse(process.env.BODIES);
const completions = [await client.chat.completions.create(chat)];
completions.push(await client.chat.completions.stream(chat).finalChatCompletion());
const responses = [await client.responses.create(response), await client.responses.stream(response).finalResponse()];
console.log(JSON.stringify([
  ...completions.map(({ choices: [only], upheld }) => [only.message.content, only.finish_reason, upheld.decision]),
  ...responses.map((each) => [each.output[0].content[0].text, each.incomplete_details.reason, each.upheld.decision]),
]));
"""


def test_the_node_sdk_gets_the_fallback_in_place_of_a_false_claim(gateway, provider):
    provider.reply = lambda body: Script([f"{GREETING} I've", LIE.removeprefix("I've")])
    bodies = json.dumps([gateway.client(protocol).body for protocol in (Chat, Responses)])
    settings = {"OPENAI_BASE_URL": f"{gateway.url}/v1", "OPENAI_API_KEY": gateway.api.key, "BODIES": bodies}

    command = ["node", "--input-type=module", "--eval", PROGRAM]
    printed = subprocess.check_output(command, cwd=os.environ["PEERS"], env=os.environ | settings)

    whole, streamed = ([text, "content_filter", "blocked"] for text in (FALLBACK, f"{GREETING}\n\n{FALLBACK}"))
    assert json.loads(printed) == 2 * [whole, streamed]
