"""People at the editor: the requests of static/editor/, repeated as it repeats them."""

import html
import json
import random
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import requests

# The script waits 2 s. Waiting less puts more requests into each fault.
RETRY_SECONDS = 0.3
PATIENCE_SECONDS = 15
LOST_REPLIES = 0.1


class Dismissed(Exception):
    pass


class Annotator:
    def __init__(self, team, name, cookies, seed):
        self.team, self.name, self.random = team, name, random.Random(f"{seed} {name}")
        self.acknowledged, self.counts = [], Counter()
        self.browser = requests.Session()
        self.browser.trust_env = False
        self.browser.cookies.update(cookies)

    def work(self):
        shown, reserved = self._read(self._send("GET", "/p/annotated/annotate/")), None
        while True:
            self.team.at_work.wait()
            if reserved is None:
                reply = self._send("POST", shown["reserve_url"], {})
                reserved = self._read(reply) if reply.text else None
            reply = self._annotate(shown, reserved)
            if "Chainmark-Reserved" in reply.headers:
                self.counts["submits that went on to a reserved chain"] += 1
                shown, reserved = reserved, self._read(reply)
            else:
                shown, reserved = self._read(reply), None

    def _read(self, reply):
        state = re.search(r'data-state="([^"]*)"', reply.text)
        assert state, f"{self.name} was given no chain: {reply.text[:300]}"
        return json.loads(html.unescape(state[1]))

    def _annotate(self, draft, reserved):
        mark = f"Penguins cannot fly, says {self.name} for time {len(self.acknowledged) + 1}."
        work = {
            "subquestions": ["Which birds fly?"],
            "errors": [{"type": "factual_error", "steps": [2], "description": mark}],
            "correction": {"answer": "no", "steps": ["Penguins are birds.", "Penguins swim."]},
        }
        version = draft["version"] + 1
        save = {"work": work, "tab": self.name, "base": draft["version"], "version": version}
        self._pause(self.random.uniform(0, 0.2))
        self._send("POST", draft["url"], {"save": json.dumps(save)})
        self.counts["autosaves"] += 1

        form = {"save": json.dumps(save | {"base": version})}
        if reserved:
            form["showing"] = reserved["key"]
        submit = ("POST", f"{draft['address']}submit/", form)
        reply = self._send(*submit)
        assert 'id="findings"' in reply.text, f"A check held {self.name} up: {reply.text}"
        self.acknowledged.append(mark)
        # A kill seldom falls between a commit and its reply, so some replies are just ignored.
        if self.random.random() < LOST_REPLIES:
            self.counts["submits sent again on purpose"] += 1
            reply = self._send(*submit)
        return reply

    def _send(self, method, path, form=None):
        url, options = self.team.url + path, {"timeout": PATIENCE_SECONDS}
        if form is not None:
            options["data"] = form
            token = self.browser.cookies["chainmark_csrf"]
            options["headers"] = {"X-CSRFToken": token, "HX-Request": "true", "HX-Current-URL": url}
        while True:
            try:
                reply = self.browser.request(method, url, **options)
            except requests.RequestException:
                self.counts["requests with no reply"] += 1
            else:
                if reply.status_code < 500:
                    # No fault may sign a person out, or make their work seem stale.
                    assert reply.ok, f"{path} answered {reply.status_code}: {reply.text[:300]}"
                    return reply
                self.counts["requests that met a server error"] += 1
            self._pause(RETRY_SECONDS)

    def _pause(self, seconds):
        if self.team.dismissed.wait(seconds):
            raise Dismissed


class Team:
    def __init__(self, site, seed):
        self.url = site.url
        self.at_work, self.dismissed = threading.Event(), threading.Event()
        signed_in = enumerate(site.keys["cookies"], start=1)
        self.people = [Annotator(self, f"person-{n}", cookies, seed) for n, cookies in signed_in]

    def __enter__(self):
        self._threads = ThreadPoolExecutor(len(self.people))
        self._working = [self._threads.submit(person.work) for person in self.people]
        return self

    def __exit__(self, *_):
        self.dismissed.set()
        self.at_work.set()
        self._threads.shutdown()

    def total(self, what):
        return sum(person.counts[what] for person in self.people)

    def all_submit(self, more):
        """A condition that holds once each person has had so many more submits acknowledged."""
        goals = [(person, len(person.acknowledged) + more) for person in self.people]

        def holds():
            for working in self._working:
                if working.done():
                    working.result()
            return all(len(person.acknowledged) >= goal for person, goal in goals)

        return holds
