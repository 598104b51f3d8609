"""Asks through TypeSafe's Python SDK, which finds the gateway in TYPESAFE_BASE_URL, and prints what it read."""

import json
import sys

from typesafe_sdk import TypeSafeAPIError, TypeSafeClient

request = json.load(sys.stdin)
with TypeSafeClient(compression="zstd") as client:
    reply = client.system_one(**request)
    try:
        client.system_one(state="x", questions={"new": {"type": "noul", "instructions": "Untrained?"}})
    except TypeSafeAPIError as error:
        refusal = str(error)
    read = {
        "model": reply.model,
        "id": reply.request_id,
        "fraud": reply.nouls["fraud"].noul,
        "dispatch": reply.choices["dispatch"].probabilities,
        "urgency": reply.scores["urgency"].score,
        "band": reply.raw_http_response.json()["answers"]["fraud"]["sureline"]["band"],
        "encoding": reply.raw_http_response.request.headers.get("content-encoding"),
        "models": [model.name for model in client.models.list().models],
        "refusal": refusal,
    }
print(json.dumps(read))
