"""Someone who starts imports, snapshots and exports through the API, and tries failures again."""

import json
from collections import Counter

import requests

from tests.processes import PATIENCE_SECONDS

ROWS = 600
LISTS = ["imported/imports/", "annotated/snapshots/", "annotated/exports/"]


class Staff:
    def __init__(self, site):
        self.site = site
        self.files, self.started, self.failures = 0, [], Counter()
        self.acknowledged_files = []
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {site.keys['token']}"

    def ask(self, method, path, **options):
        """The reply, or None if a fault has got in its way."""
        url = f"{self.site.url}/api/v1/projects/{path}"
        try:
            reply = self.session.request(method, url, timeout=PATIENCE_SECONDS / 4, **options)
        except requests.RequestException:
            return None
        assert reply.ok or reply.status_code >= 500, f"{path}: {reply.text}"
        return reply if reply.ok else None

    def insist(self, method, path, **options):
        return self.site.wait_for(lambda: self.ask(method, path, **options))

    def rows(self, path):
        return self.insist("GET", path, params={"page_size": 1000}).json()["results"]

    def start_import(self):
        self.files += 1
        chain = {"answer": "no", "steps": ["Stones sink.", "What sinks does not swim."]}
        rows = (
            {"question": f"Can stone {row} of file {self.files} swim?", "chain": chain}
            for row in range(ROWS)
        )
        content = "".join(f"{json.dumps(row)}\n" for row in rows)
        if job := self._start("imported/imports/", files={"file": ("stones.jsonl", content)}):
            self.acknowledged_files.append(self.files)
        return job

    def start_snapshot(self):
        return self._start("annotated/snapshots/", json={})

    def start_export(self):
        """Of the latest snapshot. If that has one already, the reply is that one."""
        snapshots = [row for path, row in self.started if path == "annotated/snapshots/"]
        wanted = {"snapshot": snapshots[-1], "format": "prompt-completion"}
        return self._start("annotated/exports/", json=wanted)

    def _start(self, path, **options):
        if reply := self.ask("POST", path, **options):
            self.started.append((path, reply.json()["id"]))
        return reply

    def settle(self):
        """Wait for every job to end, try those that failed again, and return their reasons."""
        self._wait_for_jobs()
        reasons = []
        for path in LISTS:
            for row in self.rows(path):
                if row["job"]["state"] == "failed":
                    reasons.append(row["job"]["failure"])
                    self.insist("POST", f"{path}{row['id']}/job/retry/")
        self._wait_for_jobs()
        self.failures.update(reasons)
        return reasons

    def _wait_for_jobs(self):
        active = "SELECT id, kind, state FROM jobs_job WHERE state IN ('waiting', 'running')"
        try:
            self.site.wait_for(lambda: not self.site.sql(active))
        except AssertionError as error:
            error.add_note(f"These jobs have not ended: {self.site.sql(active)}")
            raise
