"""The SVG and the HTML page, used in Chromium as a person would."""
from browser import Browser
from capture import ADDR, CHAINED, DATA_SRC, PID, WEIGHT, Event, capture_of
from harness import Case

HOSTILE = "</script><img src=x onerror=alert(1)>&k"
STACKS = {"main;parse;lookup": 400, "main;parse;read": 200, "main;emit;lookup": 100, f"main;{HOSTILE}": 300}


class Pages(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.browser.texts("img"), [])

    def show(self, name, *words):
        capture = capture_of(STACKS, Event(), Event("loads", CHAINED | ADDR | WEIGHT | DATA_SRC, type=4))
        capture.sample("main;emit", 5, event=1, address=0x5000, source=0x800842, weight=90)
        capture.sample("main;emit", 5, event=1, address=0x5008, source=0x144, tid=PID + 1)
        capture.lost(10)
        self.save(capture)
        self.profconv(*words, "-o", name)
        self.browser.open(self.folder / name)

    def width(self, name):
        return self.browser.box(".frame", name)["width"] / self.browser.box(".frame", "all")["width"]

    def status(self):
        return self.browser.texts("#status")[0]

    def check_flame(self):
        browser = self.browser
        self.assertIn(HOSTILE, browser.texts(".frame text"))
        self.assertAlmostEqual(self.width("parse"), 0.6, 2)
        browser.click(".frame", "parse")
        self.assertAlmostEqual(self.width("read"), 1 / 3, 2)
        self.assertNotIn("emit", browser.texts(".frame text"))
        browser.press("ArrowDown", "ArrowRight")
        self.assertEqual(self.status(), "read: 20.00%, 200")
        browser.press("Escape", "/", *"LOOK")
        self.assertEqual((self.status(), browser.texts(".match text")), ("Matched: 50.00%.", ["lookup", "lookup"]))

    def test_svg(self):
        self.show("out.svg")
        self.check_flame()

    def test_html_flame(self):
        self.show("out.html")
        self.assertIn("were lost", self.browser.texts("#remarks")[0])
        self.check_flame()

    def test_functions_sort_and_show_their_calls(self):
        self.show("out.html")
        browser = self.browser
        browser.click("#functions-tab")
        self.assertEqual(browser.texts("#functions tbody tr")[:2], ["50.00%50.00%lookupapp", f"30.00%30.00%{HOSTILE}app"])
        self.assertEqual(browser.texts("#calls tbody tr"), ["40.00%parse", "10.00%emit"])
        browser.click("#functions th", "Total")
        self.assertEqual(browser.texts("#functions td button")[:3], ["main", "parse", "lookup"])
        browser.press("Enter")
        self.assertEqual(browser.texts("#functions td button")[0], "emit")
        browser.click("#functions td button", "parse")
        self.assertEqual(browser.texts("#calls tbody tr"), ["60.00%main", "40.00%lookup", "20.00%read"])

    def test_hierarchy_events_and_cache_lines_by_keyboard(self):
        self.show("out.html")
        browser = self.browser
        browser.press("3")
        browser.settle()
        self.assertEqual(browser.texts("#hierarchy-view summary, #hierarchy-view div")[:3], ["100.00%app", "100.00%app", "50.00%lookup"])
        browser.evaluate("document.getElementById('event').focus()")
        browser.press("ArrowDown", "2")
        self.assertEqual(browser.texts("#functions tbody tr")[0], "100.00%100.00%emitapp")
        browser.press("4")
        self.assertIn("false sharing: offset 0x00, offset 0x08", browser.texts(".remark"))

    def test_light_and_dark(self):
        self.show("out.html")
        for scheme, colour in ("dark", "rgb(24, 24, 27)"), ("light", "rgb(255, 255, 255)"):
            self.browser.prefer(scheme)
            self.assertEqual(self.browser.evaluate("getComputedStyle(document.body).backgroundColor"), colour)

    def test_a_comparison_is_coloured_by_change(self):
        self.save(capture_of({"main;parse;read": 500, "main;gone": 500}), "base.data")
        for name in "diff.svg", "diff.html":
            self.show(name, "diff", "base.data", "perf.data")
            colours = dict(self.browser.evaluate(
                "[...document.querySelectorAll('.frame')].map(g => [g.textContent, g.firstChild.getAttribute('fill')])"))
            self.assertEqual([colours[name] for name in ("gone", "main", "lookup")], ["#5b9bf0", "#e4e4e7", "#f4624f"])
        verdict = self.profconv("diff", "base.data", "perf.data").stdout.splitlines()[0]
        self.assertEqual(self.browser.texts("body > :first-child"), [verdict])
        self.browser.press("2")
        self.browser.click("th", "Function")
        self.assertEqual(self.browser.texts("tr.plain td:last-child")[:2], [HOSTILE, "emit"])

    def test_dropped_detail_is_said_and_totals_stay(self):
        self.write("wide", "main;hot 150000\n" + "".join(f"main;f{i} 1\n" for i in range(150000)))
        self.show("out.html", "wide")
        self.assertIn(f"{150000 + 4 - 120000:,} frames", self.status())
        self.assertAlmostEqual(self.width("hot"), 0.5, 2)
        self.browser.press("2")
        self.assertEqual([text[:15] for text in self.browser.texts("#functions tbody tr")][:2], ["50.00%50.00%hot", "0.00%0.00%f0[un"])

    def test_no_samples(self):
        self.save(capture_of({}), "none.data")
        self.show("out.svg", "none.data")
        self.assertEqual(self.browser.complaints(), [])
        self.show("out.html", "none.data")
        self.assertIn("no samples", self.browser.texts("#remarks")[0])
