"""Webhooks: an event is stored with the write that it tells of, and a worker posts it later."""
