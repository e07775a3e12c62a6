"""A proxy for the OpenAI and Anthropic APIs."""
