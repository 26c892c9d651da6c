"""The real settings with the tests' kinds of job, for workers that a test starts."""

from chainmark.settings import *  # noqa: F403

JOB_KINDS = {
    name: f"tests.jobs.kinds.{name}"
    for name in [
        "store",
        "store_pid",
        "tidy_up_slowly",
        "hang_at_first",
        "refuse_bad_at_first",
        "be_killed_at_first",
        "crash",
    ]
}
