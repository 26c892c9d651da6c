"""Metrics for Prometheus. docs/monitoring.md lists them."""
