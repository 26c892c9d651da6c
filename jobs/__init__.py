"""Long work: its state, progress, cancelling and recovery.

A job's row is the truth and the broker only wakes workers, so a message that is lost or
delivered twice changes no result. This package knows no project: whoever starts a job shows it
and guards it.
"""
