"""The editor as a person at a keyboard uses it."""

from playwright.sync_api import expect

SUBQUESTION = "Which birds fly?"
IN_MENUS = {
    **dict.fromkeys(["Rounds", "Team", "Guidelines"], "Lead"),
    **dict.fromkeys(["Snapshots", "Models"], "Train"),
}


def click(page, name):
    if name in IN_MENUS:
        page.locator("header summary", has_text=IN_MENUS[name]).click()
    page.locator("a, button").filter(has_text=name, visible=True).first.click()


class Editor:
    def __init__(self, page):
        self.page = page
        self.keys = []
        self.question = page.locator("#workspace h1")
        self.subquestions = page.locator("#subquestions")
        self.whole_text = page.locator("#whole-text")
        self.added = page.locator(".diff ins")
        self.descriptions = page.locator(".mark textarea")
        self.findings = page.locator("#findings")
        self.trouble = page.locator("#trouble")
        self.status = page.locator("#status")
        self.last_chain = page.locator("#last-chain")

    def open(self, project):
        self.page.goto(f"/p/{project.slug}/annotate/")
        return self.ready()

    def ready(self):
        expect(self.page.locator("#workspace:is(.corrects, .marks-errors)")).to_be_visible()
        return self

    def step(self, number):
        return self.page.locator(f'.step[data-step="{number}"]')

    def correction(self, number):
        return self.step(number).locator(".edit textarea")

    def edited(self):
        """The correction of each step that has one, or was added, in order."""
        boxes = self.page.locator(".step.edited .edit textarea")
        return boxes.evaluate_all("boxes => boxes.map(box => box.value)")

    def another_tab(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return Editor(page).ready()

    def press(self, *keys):
        self.keys += keys
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def mark_error(self, description="Penguins are birds that cannot fly.", *, type="f"):
        """Put the default chain right, from the start to just before the submit."""
        self.type(SUBQUESTION)
        self.press("Tab", "2", type)
        self.type(description)
        self.press("Shift+Enter")
        self.type(" Except penguins.")

    def pass_chain(self):
        self.type(SUBQUESTION)
        self.press("Tab", "n")

    def submit(self):
        self.press("Control+Enter")

    def submit_and_go_on(self):
        self.go_on(self.submit)

    def go_on(self, action):
        """Wait for the action to bring another chain, or another page."""
        asked, address = self.question.inner_text(), self.page.url
        action()
        # A reserved chain is shown before the reply, but gets the address only after it.
        expect(self.page).not_to_have_url(address)
        expect(self.question.filter(has_text=asked)).to_have_count(0)
        self.page.wait_for_load_state()

    def turn_away(self):
        """As to another window, which sends the save that would wait for a pause."""
        self.page.evaluate("dispatchEvent(new Event('blur'))")

    def set_hidden(self, is_hidden):
        self.page.evaluate(
            """hidden => {
              Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            is_hidden,
        )

    def saved(self):
        self.turn_away()
        expect(self.status).to_have_text("✓ Saved")
