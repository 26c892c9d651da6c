"""Strikes a busy site with one fault after another, and then checks that nothing is lost.

The seed fixes the order of the faults, the job that each falls on and what people do. Where in
a request a kill lands is up to the machine, and no check depends on it.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.faults.annotators import Team
from tests.faults.checks import CHECKS
from tests.faults.site import Site
from tests.faults.staff import Staff


class Drill:
    def __init__(self, *, database, faults, seed, people, longest_outage=0, hurries=False):
        self.database, self.seed, self.people = database, seed, people
        self.longest_outage, self.hurries = longest_outage, hurries
        self.random = random.Random(seed)
        self.faults = self.random.sample(faults, len(faults))
        self.breaches, self.counts = [], Counter()

    def run(self):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="chainmark-")))
            folder.chmod(0o711)  # For PostgreSQL's own user.
            self.site = Site(
                stack,
                folder,
                database=self.database,
                people=self.people,
                chains=len(self.faults) * (200 + 20 * self.longest_outage),
                megabytes=128 + 32 * len(self.faults),
            )
            self.staff = Staff(self.site)
            with Team(self.site, self.seed) as self.team:
                for fault in self.faults:
                    self._go_through(fault)
            self.breaches += [breach for check in CHECKS for breach in check(self)]
            self._count()
        return self

    def linger(self):
        """Let an outage last. Nothing is expected of the time."""
        time.sleep(self.random.uniform(0, self.longest_outage))

    def _go_through(self, fault):
        began, site, staff = time.monotonic(), self.site, self.staff
        self.team.at_work.set()
        site.wait_for(self.team.all_submit(1))
        starts = self.random.sample([staff.start_import, staff.start_snapshot], 2)
        for start in [*starts, staff.start_export]:
            site.wait_for(start)
        self.counts["faults that struck a job at work"] += self._wait_for_a_job_at_work()

        excuse = fault(self)
        self.counts[fault.__name__] += 1

        site.wait_for(self.team.all_submit(2))
        self.team.at_work.clear()
        for reason in staff.settle():
            if not (excuse and reason.startswith(excuse)):
                self.breaches.append(f"After {fault.__name__}, a job failed: {reason}")
        print(f"{fault.__name__}: {time.monotonic() - began:.0f} s", file=sys.stderr)

    def _wait_for_a_job_at_work(self):
        """Say whether one is. They may all have ended between two looks."""
        active = "SELECT activity FROM jobs_job WHERE state IN ('waiting', 'running')"

        def look():
            activities = [activity for (activity,) in self.site.sql(active)]
            return "at work" if any(activities) else not activities

        return self.site.wait_for(look) == "at work"

    def _count(self):
        for person in self.team.people:
            self.counts.update(person.counts, **{"acknowledged submits": len(person.acknowledged)})
        for kind, jobs in self.site.sql("SELECT kind, count(*) FROM jobs_job GROUP BY kind"):
            self.counts[f"{kind} jobs"] = jobs
        [(again,)] = self.site.sql("SELECT sum(attempt - 1) FROM jobs_chunk")
        self.counts["chunks started again"] = again
        self.counts.update(
            {f"failed, then retried: {r}": n for r, n in self.staff.failures.items()}
        )
