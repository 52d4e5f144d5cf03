"""One browser window, with what the tests do in it again and again."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from benchmark.stack import PATIENCE, eventually
from tests.service.stack import Api

AXE = Path(__file__).parents[2] / "api/dashboard-src/node_modules/axe-core/axe.min.js"
BLANK = '<link rel="icon" href="/icon.svg">'
LAPTOP = {"viewport": {"width": 1440, "height": 900}, "color_scheme": "light"}
PHONE = {"viewport": {"width": 390, "height": 844}, "color_scheme": "dark"}


class Visitor:
    """Leaving it fails the test if the console had an error, as from the content security policy."""

    def __init__(self, browser, url, screen=LAPTOP):
        self.page = browser.new_page(base_url=url, **screen)
        self.page.set_default_timeout(PATIENCE * 1000)
        self.errors, self._expected = [], []
        self._in_front = self.page.locator("dialog[open], body:not(:has(dialog[open]))").last
        self.page.on("console", self._hear)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.context.close()
        assert not self.errors, self.errors

    def sign_in(self, api):
        """Give the browser a session. It opens no view, which would cost each test a second load of the dashboard."""
        link = api.ok("POST", "/v1/sign-in-links")["path"]
        session = Api(api.http, link.removeprefix("/#token=")).ok("POST", "/session")["token"]
        self.page.route("/blank", lambda route: route.fulfill(content_type="text/html", body=BLANK), times=1)
        self.page.goto("/blank")
        self.page.evaluate("token => localStorage.setItem('upheld.session.v1', token)", session)
        return self

    def open(self, path):
        self.page.goto(path)
        return self.page

    def settle(self):
        """Wait until no part of the view is still loading."""
        expect(self.page.locator("[aria-busy], .plot:not(:has(svg))")).to_have_count(0)

    def click(self, target):
        """A part that arrives between the press and the release of the mouse could move the target."""
        expect(target).to_be_visible()
        self.settle()
        target.click()

    def press(self, name):
        """Click a button, in the open dialog if there is one."""
        self.click(self._in_front.get_by_role("button", name=name, exact=True).first)

    def follow(self, name):
        self.click(self.page.get_by_role("link", name=name).first)

    def field(self, label):
        return self._in_front.get_by_label(label, exact=True)

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def upload(self, button, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value.path().read_text()

    def returns_to_the_tab(self):
        """The dashboard then reads what is in view again."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")

    @contextmanager
    def late_reply(self, path):
        """Hold back the reply to the first call of `path`, as it was then. Gives a function that waits for the call."""
        held = []

        def arrived():
            eventually(lambda: self.page.evaluate("true") and held)

        self.page.route(path, lambda route: held.append((route, route.fetch())), times=1)
        yield arrived
        [(route, response)] = held
        route.fulfill(response=response)

    def expects_error(self, text):
        """The console shows an error for each call that fails, even one that the page handles.

        Say so before the change that causes it, since a live view may call at any moment.
        """
        self._expected.append(text)

    def barriers(self):
        """What axe finds that is serious or worse."""
        self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations']}).then(({violations}) => violations)")
        return [
            (rule["id"], [node["html"][:200] for node in rule["nodes"][:3]])
            for rule in found
            if rule["impact"] in ("serious", "critical")
        ]

    def _hear(self, message):
        if message.type == "error" and not any(text in message.text for text in self._expected):
            self.errors.append(message.text)
