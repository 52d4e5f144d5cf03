"""A chat endpoint that shows a customer nothing that Upheld has not checked.

    upheld up
    OPENAI_API_KEY=... uvicorn --app-dir examples --port 8080 chat_endpoint:app
    curl localhost:8080/chat --json '{"question": "How long does a repair take?"}'
    curl -N localhost:8080/chat/stream --json '{"question": "How long does a repair take?"}'

OPENAI_BASE_URL and CHAT_MODEL choose another server or model. UPHELD_URL and UPHELD_API_KEY choose another Upheld.
"""

import logging
import os
from collections.abc import AsyncIterator

from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from openai import AsyncOpenAI, OpenAIError
from openai.types.chat import ChatCompletionMessageParam
from pydantic import BaseModel

from upheld import AsyncClient, Decision, Source, UpheldError

MODEL = os.environ.get("CHAT_MODEL", "gpt-6-luna")
FALLBACK = "I'm not sure about that, so I'll ask a colleague."
# Your retriever would choose these for each question.
SOURCES = [
    Source(id="repairs", text="Repairs are finished in 6 to 8 working days. We text you when your bike is ready."),
    Source(id="returns", text="You can return an unused bike within 30 days for a full refund."),
]

app = FastAPI()
openai = AsyncOpenAI()
upheld = AsyncClient(timeout=float(os.environ.get("CHECK_SECONDS", "10")))
log = logging.getLogger(__name__)


class Chat(BaseModel):
    question: str

    def messages(self) -> list[ChatCompletionMessageParam]:
        help_centre = "\n".join(source.text for source in SOURCES)
        return [
            {"role": "system", "content": f"Answer from this help centre alone.\n{help_centre}"},
            {"role": "user", "content": self.question},
        ]


@app.post("/chat")
async def answer_whole(chat: Chat) -> dict[str, str]:
    try:
        completion = await openai.chat.completions.create(model=MODEL, messages=chat.messages())
        answer = completion.choices[0].message.content or FALLBACK
        result = await upheld.verify(answer, SOURCES, question=chat.question, model=MODEL)
    except (OpenAIError, UpheldError) as error:
        log.warning("No checked answer: %s", error)
        return {"answer": FALLBACK, "decision": "unchecked"}
    if result.decision is Decision.BLOCKED and result.enforced:
        answer = result.fallback or FALLBACK
    return {"answer": answer, "decision": result.decision}


@app.post("/chat/stream")
async def answer_as_it_comes(chat: Chat) -> StreamingResponse:
    async def tokens() -> AsyncIterator[str | None]:
        async with await openai.chat.completions.create(model=MODEL, messages=chat.messages(), stream=True) as chunks:
            async for chunk in chunks:
                yield chunk.choices[0].delta.content if chunk.choices else None

    async def checked() -> AsyncIterator[str]:
        stream = upheld.stream(SOURCES, question=chat.question, model=MODEL)
        try:
            async for text in stream.awrap(tokens()):
                yield text
            # If the project's policy has a fallback text, that has just come through. Leave this one out then.
            if stream.halted:
                yield f"\n\n{FALLBACK}"
        except (OpenAIError, UpheldError) as error:
            log.warning("The answer broke off: %s", error)
            yield f"\n\n{FALLBACK}"

    return StreamingResponse(checked(), media_type="text/plain")
