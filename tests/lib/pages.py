"""The SVG and the HTML page, used in Chromium as a person would."""
import itertools
import json
import os
import pathlib
import urllib.parse

from browser import Browser
from capture import ADDR, CHAINED, DATA_SRC, PID, WEIGHT, Event, capture_of
from harness import Case
from story import LOCK, SLEEP, Story

AXE = pathlib.Path(os.environ["VIEWERS"]) / "axe-core/axe.min.js"
HOSTILE = "</script><img src=x onerror=alert(1)>&k"
STACKS = {"main;parse;lookup": 400, "main;parse;read": 200, "main;emit;lookup": 100, f"main;{HOSTILE}": 300}


def usual_capture(is_shared=False):
    """Its second event touches one cache line, which may be falsely shared."""
    capture = capture_of(STACKS, Event(), Event("loads", CHAINED | ADDR | WEIGHT | DATA_SRC, type=4))
    capture.comm("app", tid=PID + 1)
    capture.sample("main;emit", 5, event=1, address=0x5000, source=0x800842, weight=90)
    capture.sample("main;emit", 5, event=1, address=0x5008, source=0x144, tid=PID + is_shared)
    capture.lost(10)
    return capture


def waiting_capture():
    """From 2 s on. One thread works for 100 ms, sleeps for 600 and does other work for 300; one waits for 800 and works for 200."""
    story = Story()
    story.start(PID + 1)
    story.run("main;work", 100)
    story.wait(600, "main;nap", SLEEP)
    story.run("main;other", 300)
    story.wait(800, "main;lock", LOCK, tid=PID + 1)
    story.run("main;work", 200, tid=PID + 1)
    return story.end()


class PageCase(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.browser.texts("img"), [])
        self.browser.resize(1280)

    def show(self, *words, name="out.html", capture=None, status=0):
        self.save(capture or usual_capture())
        self.profconv(*words, "-o", name, status=status)
        self.visit(name)

    def visit(self, name="out.html", **state):
        self.assertEqual(self.browser.complaints(), [])
        self.browser.open(self.folder / name, f"#{urllib.parse.urlencode(state, doseq=True)}" if state else "")

    def text(self, selector):
        return self.browser.texts(selector)[0]

    def visible_text(self):
        return self.browser.evaluate("document.body.innerText")

    def cells(self, selector):
        """The rows of a table, with all of them shown."""
        return self.browser.evaluate(f"""(() => {{
            for (let more; more = document.querySelector({json.dumps(selector + " .scrolls > button")}); ) more.click();
            return [...document.querySelectorAll({json.dumps(selector + " tbody tr")})].map(row => [...row.cells].map(cell => cell.firstChild?.textContent ?? ""));
        }})()""")

    def frames(self, selector="#flame"):
        """The names that are drawn, each with its figure if it has room for one."""
        return [" ".join(texts) for texts in self.browser.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector + ' .frame')})].map(g => [...g.querySelectorAll('text')].map(t => t.textContent))")]

    def search(self, text):
        self.browser.click("#search")
        self.browser.evaluate("document.getElementById('search').select()")
        self.browser.call("Input.insertText", text=text)
        self.browser.settle()

    def assert_accessible(self, *states):
        for state, width, scheme in itertools.product(states, (400, 1400), ("light", "dark")):
            self.browser.resize(width)
            self.browser.prefer(scheme)
            self.visit(**state)
            self.browser.evaluate(AXE.read_text())
            faults = self.browser.evaluate("""axe.run({rules: {"target-size": {enabled: true}}, resultTypes: ["violations"]})
                .then(found => found.violations.map(({id, nodes}) => [id, nodes[0].html, nodes[0].failureSummary]))""")
            self.assertEqual(faults, [], (state, width, scheme))
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width, state)
            self.assertEqual(self.browser.evaluate("getComputedStyle(document.body).backgroundColor"), dict(light="rgb(255, 255, 255)", dark="rgb(24, 24, 27)")[scheme])
