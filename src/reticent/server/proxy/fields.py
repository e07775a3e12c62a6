"""The fields of the providers' APIs that hold no one's words."""

from typing import Any

PROTOCOL = frozenset(
    "type role model object status name namespace id call_id tool_call_id tool_use_id item_id file_id container_id "
    "previous_response_id response_id approval_request_id connector_id vector_store_ids conversation container "
    "server_label server_name tool_name tool_names allowed_tools allowed_callers tool_choice function_call include "
    "modalities voice format media_type encoding_format detail effort reasoning_effort verbosity summary mode phase "
    "service_tier truncation syntax ttl version require_approval search_context_size prompt_cache_retention "
    "tool_id skill_id inference_geo error_code finish_reason stop_reason system_fingerprint obfuscation".split()
)
ENCRYPTED = frozenset({"encrypted_content", "encrypted_index", "encrypted_stdout", "signature", "thought_signature"})


def is_signed(node: dict[str, Any]) -> bool:
    """The provider refuses such a block if one character of it has changed."""
    kind = node.get("type")
    if kind in ("redacted_thinking", "reasoning.encrypted"):
        return True
    return kind in ("thinking", "reasoning.text") and bool(node.get("signature"))
