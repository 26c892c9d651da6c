"""In Chromium, from the key to the next chain on the screen."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.annotating.client import Failed
from benchmarks.annotating.parts.cycle import compared
from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row
from benchmarks.annotating.tools.base import Tool
from benchmarks.annotating.tools.lineup import Lineup

LEAST = {"Potato": 8}
WARM_UPS = 2
# As a person would, so that a page has finished loading, and then whatever it sends.
PAUSE_MS = 400
STOPWATCH = Path(__file__).with_name("stopwatch.js")
# Playwright's routes would block these too, but turn the browser's cache off.
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Label Studio's server answers this by fetching from outside.
BLOCKED = ["*/heidi-tips*"]


def keys_to_chains(browser: Browser, tool: Tool, steps: dict[str, list[str]]) -> Iterator[float]:
    """Yield the seconds that each cycle takes."""
    person = tool.newcomer()
    origin, cookies = person.client.origin, person.client.cookies
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.context.add_cookies([{"name": n, "value": v, "url": origin} for n, v in cookies.items()])
    page.add_init_script(f"({STOPWATCH.read_text()})({json.dumps(tool.question_selector)})")
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.setBlockedURLs", {"urls": BLOCKED})
    page.goto(origin + tool.page)
    page.wait_for_selector(tool.question_selector)
    page.wait_for_timeout(PAUSE_MS)
    while True:
        person.question = page.inner_text(tool.question_selector).strip()
        person.steps = steps[person.question]
        tool.enter(page, work := person.think())
        page.wait_for_timeout(PAUSE_MS)
        shown = page.expect_console_message(lambda each: each.text.startswith("stopwatch"))
        with tool.submitting(work), shown as message:
            page.keyboard.press(tool.key)
        # Chainmark shows the next chain before the reply, so a submit may still be on its way.
        page.wait_for_timeout(PAUSE_MS)
        if page.inner_text(tool.question_selector).strip() == work.question:
            raise Failed(f"{tool.name} went back to the chain that was submitted.")
        yield float(message.value.text.split()[1]) / 1000


def measure(plan: Plan, lineup: Lineup) -> list[Row]:
    steps = {line["question"]: line["chain"]["steps"] for line in lineup.chains}
    seconds = {}
    with sync_playwright() as playwright:
        for tool in lineup.tools:
            browser = playwright.chromium.launch(
                executable_path=plan.chromium, args=[NO_OTHER_HOST]
            )
            cycles = keys_to_chains(browser, tool, steps)
            seconds[tool] = list(
                islice(cycles, WARM_UPS, WARM_UPS + plan.sizes.cycles_in_a_browser)
            )
            browser.close()
    return compared("Key to next chain shown", lineup, seconds, LEAST)
