"""Drives LiteLLM's own Presidio guardrail. It reads cases as JSON, and runs in an environment that has LiteLLM."""

import asyncio
import json
import os
import sys

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or importing it downloads a price list

from litellm import DualCache, ModelResponse
from litellm.proxy._types import UserAPIKeyAuth
from litellm.proxy.guardrails.guardrail_hooks.presidio import _OPTIONAL_PresidioPIIMasking as Guardrail
from litellm.types.guardrails import PiiEntityType


async def run(base, content, options):
    guardrail = Guardrail(
        guardrail_name="pii",
        default_on=True,
        presidio_analyzer_api_base=base,
        presidio_anonymizer_api_base=base,
        **options,
    )
    data, caller = {"model": "m", "messages": [{"role": "user", "content": content}], "metadata": {}}, UserAPIKeyAuth()
    try:
        data = await guardrail.async_pre_call_hook(caller, DualCache(), data, "completion")
        sent = data["messages"][0]["content"]
        echo = ModelResponse(choices=[{"message": {"role": "assistant", "content": str(sent)}}])
        reply = await guardrail.async_post_call_success_hook(data, caller, echo)
        return {"sent": sent, "reply": reply.choices[0].message.content}
    except Exception as error:
        return {"raised": type(error).__name__}
    finally:
        await guardrail._close_http_session()


given = json.load(sys.stdin)
results = {name: asyncio.run(run(given["base"], *case)) for name, case in given["cases"].items()}
print(json.dumps({**results, "entities": [entity.value for entity in PiiEntityType]}))
