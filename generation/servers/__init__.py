"""OpenAI-compatible servers, which a site admin sets up and any project may use."""
