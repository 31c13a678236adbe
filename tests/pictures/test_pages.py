"""What the SVG and the page show, and how one gets around them."""
import gate
from browser import ALT, SHIFT
from capture import PID, capture_of
from harness import PROGRAMS, needs_recording
from pages import HOSTILE, PageCase, usual_capture, waiting_capture
from recording import EVERY_FAULT, Recording

WIDE = "main;hot 150000\n" + "".join(f"main;f{i};{'rare' if i % 10 else 'other'} 1\n" for i in range(150000))


class Flames(PageCase):
    def width(self, name):
        return self.browser.box(".frame", name)["width"] / self.browser.box(".frame", "all")["width"]

    def check_flame(self, result):
        browser = self.browser
        self.assertIn(HOSTILE, browser.texts(".frame text"))
        self.assertAlmostEqual(self.width("parse"), 0.6, 2)
        browser.click(".frame", "parse")
        self.assertAlmostEqual(self.width("read"), 1 / 3, 2)
        self.assertNotIn("emit", browser.texts(".frame text"))
        browser.press("ArrowDown", "ArrowRight")
        self.assertEqual(self.text("#status"), "20.00% (200) read, in app")
        browser.press("Escape", "/", *"LOOK")
        self.assertEqual((self.text(result), browser.texts(".match .name")), ("50.00% (500) in lookup", ["lookup", "lookup"]))

    def test_svg(self):
        self.show(name="out.svg")
        self.check_flame("#status")

    def test_html(self):
        self.show()
        self.assertIn("were lost", self.text("#remarks"))
        self.check_flame("#found")

    def test_a_search_counts_frames_too_narrow_to_draw_and_marks_their_callers(self):
        self.write("wide", WIDE)
        for name, result in ("out.svg", "#status"), ("out.html", "#found"):
            self.show("wide", name=name)
            self.search("rare")
            self.assertEqual(self.text(result), "45.00% (135,000) in rare")
            self.assertAlmostEqual(self.browser.box("#flame .leads")["width"] / self.browser.box(".frame", "main")["width"], 0.45, 2)
        self.browser.press("Enter")
        self.assertEqual(self.browser.texts(".match .name"), ["rare"])
        self.browser.click("#functions-tab")
        self.assertEqual(self.cells("#functions"), [["45.00%", "45.00%", "rare", "[unknown]"]])

    def test_names_are_sought_as_text(self):
        self.write("names", "main;[unknown] 10\nmain;v<int>::operator[](long) 20\nmain;a.c 30\nmain;abc 40\nmain;abcd 900\n")
        self.show("names")
        for query, found in {"[unknown]": "1.00% (10) in [unknown]", "operator[](": "2.00% (20) in v<int>::operator[](long)", "a.c": "3.00% (30) in a.c",
                             "/^a.c$/": "7.00% (70) in 2 functions", '"abc"': "4.00% (40) in abc", "/ABC/": "No results for /ABC/", "/(/": "No results for /(/",
                             "abc": "94.00% (940) in 2 functions; 4.00% (40) in abc"}.items():
            self.search(query)
            self.assertEqual(self.text("#found"), found)

    def test_matches_are_visited_heaviest_first(self):
        self.show()
        self.search("lookup")
        for modifiers, status in (0, "40.00%"), (0, "10.00%"), (SHIFT, "40.00%"), (0, "10.00%"), (0, "40.00%"):
            self.browser.press("Enter", modifiers=modifiers)
            self.assertEqual(self.text("#status").split()[0], status)
        self.browser.click("#next")
        self.assertEqual((self.text("#match"), self.text("#status")), ("Match 2", "10.00% (100) lookup, in app"))

    def test_a_filter_is_stated_and_shares_are_of_all(self):
        self.show("--focus", "emit|read")
        self.assertEqual(self.text("#totals"), "Made with --focus emit|read. Total 300 samples, 30.00% of all. Shares are of all.")
        self.assertIn("read 20.00%", self.frames())
        self.show("--focus", "emit|read", name="out.svg")
        self.assertIn("--focus emit|read", self.text(".heading"))
        self.assertIn("read 20.00%", self.frames())
        self.show("--focus", "emit|read", "--percentage=relative")
        self.assertIn("read 66.67%", self.frames())

    def test_nothing_to_show_is_said(self):
        self.show("--focus=absent")
        self.assertIn("No samples pass the filters: --focus absent.", self.visible_text())
        for name, selector in ("out.svg", "#status"), ("out.html", "#empty"):
            self.show(name=name, capture=capture_of({}))
            self.assertEqual(self.text(selector), "There are no samples.")
        self.show()
        for view in "flame", "functions", "source", "hierarchy", "tables":
            self.visit(view=view, search="absent")
            self.assertIn("No results for absent", self.visible_text())


class Views(PageCase):
    def test_functions_sort_and_show_callers_above_and_callees_below(self):
        self.show()
        browser = self.browser
        browser.click("#functions-tab")
        self.assertEqual(self.cells("#functions")[:2], [["50.00%", "50.00%", "lookup", "app"], ["30.00%", "30.00%", HOSTILE, "app"]])
        self.assertEqual(self.frames("#callers")[:3], ["lookup 50.00%", "emit 10.00%", "parse 40.00%"])
        self.assertLess(browser.box("#callers .frame", "main")["y"], browser.box("#callers .frame", "parse")["y"])
        browser.click("#callers .frame", "parse")
        self.assertEqual(self.frames("#callees"), ["parse 60.00%", "lookup 40.00%", "read 20.00%"])
        browser.click("#functions th button", "Total")
        self.assertEqual(browser.texts("#functions td button")[:3], ["main", "parse", "lookup"])
        browser.press("Enter", "1", "4", "2")
        self.assertEqual((self.text("#functions td button"), self.text("#functions .selected button")), ("emit", "parse"))

    def test_a_recursive_function_has_all_its_callers_and_counts_once(self):
        self.show(capture=capture_of({"main;walk;visit;walk;leaf": 6, "main;walk": 4}))
        self.visit(view="functions", function="walk")
        self.assertEqual(self.frames("#callers")[:3], ["walk 100.00%", "main 40.00%", "visit 60.00%"])
        self.assertEqual(self.frames("#callees"), ["walk 100.00%", "visit 60.00%", "walk 60.00%", "leaf 60.00%"])

    def test_from_a_function_to_its_frames_and_back(self):
        self.show()
        self.browser.click(".frame", "read")
        self.browser.click("#frame-actions button", "Callers")
        self.assertEqual((self.text("#function-name"), self.text("#functions .selected button")), ("read", "read"))
        self.browser.click("#functions td button", "emit")
        self.browser.click("#function-actions button", "Flame graph")
        self.assertEqual((self.browser.texts("#flame .match .name"), self.text("#status")), (["emit"], "10.00% (100) emit, in app"))
        self.browser.press("2")
        self.assertEqual(len(self.cells("#functions")), 6)

    def test_the_place_is_kept_through_other_views_and_hidden_callers(self):
        capture = capture_of({";".join(f"f{i}" for i in range(120)): 5})
        capture.load("/usr/lib/libc.so.6", ["start"])
        capture.sample("start;f1;f2", 5)
        capture.sample("start")
        self.show(capture=capture)
        self.browser.evaluate("scrollTo(0, 700)")
        self.browser.press("4", "1")
        self.assertEqual(self.browser.evaluate("scrollY"), 700)
        self.browser.click(".frame", "start")
        self.browser.click(".frame", "f2")
        self.browser.click("#own")
        self.assertEqual(self.browser.texts("#flame .name"), ["all", "app", "f1", "f2"])

    def test_objects_are_sought_and_hidden(self):
        capture = capture_of({"main;work": 50})
        capture.load("/usr/lib/libz.so.1", ["deflate", "crc"])
        capture.sample("main;work;deflate;crc", 30)
        capture.sample("deflate", 20)
        self.show(capture=capture)
        for query in "object:libz", "libz.so.1":
            self.search(query)
            self.assertEqual(self.text("#found"), "50.00% (50) in libz.so.1")
        self.visit(view="functions", function="deflate")
        self.browser.click("#function-actions button", "Hide libz")
        self.assertEqual([row[:3] for row in self.cells("#functions")], [["80.00%", "80.00%", "work"], ["0.00%", "80.00%", "main"]])
        self.browser.click("#function-actions button", "Hide function")
        self.assertEqual([row[:3] for row in self.cells("#functions")], [["80.00%", "80.00%", "main"]])
        for _ in range(2):
            self.browser.click("#limits button")
        self.browser.click("#own")
        self.assertEqual([row[:3] for row in self.cells("#functions")][:2], [["80.00%", "80.00%", "work"], ["20.00%", "20.00%", "deflate"]])

    def test_hierarchy_events_and_cache_lines_by_keyboard(self):
        self.show(capture=usual_capture(is_shared=True))
        browser = self.browser
        self.assertIn("False sharing", self.visible_text())
        browser.press("4")
        self.assertEqual(browser.texts("#hierarchy-view summary, #hierarchy-view .leaf")[:3], ["100.00%app", "100.00%app", "50.00%lookup"])
        browser.evaluate("document.getElementById('event').focus()")
        browser.press("ArrowDown", "2")
        self.assertEqual(self.cells("#functions")[0], ["100.00%", "100.00%", "emit", "app"])
        browser.press("5")
        self.assertEqual(self.text("#tables-view h2"), "False sharing: offset 0x00, offset 0x08")
        self.assertEqual(browser.texts(".bytes .thread"), [f"app ({PID})", f"app ({PID + 1})"])
        self.assertEqual(browser.evaluate("[...document.querySelectorAll('.bytes svg')].map(e => e.ariaLabel)"), ["reads bytes 0 to 0", "writes bytes 8 to 8"])

    def test_a_table_is_one_stop_for_tab_and_the_browser_keeps_its_keys(self):
        self.show(capture=capture_of({f"main;f{i:03}": 1 for i in range(300)}))
        self.visit(view="functions")
        self.browser.click("#functions td button", "f000")
        self.browser.press("ArrowDown", "ArrowDown", "Enter")
        self.assertEqual(self.text("#function-name"), "f002")
        self.browser.press("Tab", "Tab")
        self.assertTrue(self.browser.evaluate("document.getElementById('calls').contains(document.activeElement)"))
        self.visit()
        self.browser.evaluate("addEventListener('keydown', key => { window.taken = key.defaultPrevented; key.preventDefault(); })")
        for modifiers, taken in (0, True), (ALT, False):
            self.browser.press("ArrowLeft", modifiers=modifiers)
            self.assertIs(self.browser.evaluate("taken"), taken)


class Links(PageCase):
    def state(self):
        controls = self.browser.evaluate("['event', 'search', 'from', 'to'].map(id => document.getElementById(id).value)")
        return controls, self.visible_text()

    def test_back_reload_and_a_pasted_link(self):
        self.show(capture=waiting_capture())
        browser = self.browser
        self.assertEqual(browser.evaluate("document.title"), "app – profconv")
        steps = [lambda: (browser.evaluate("document.getElementById('event').focus()"), browser.press("ArrowDown")),
                 lambda: browser.drag(".plot", 0.05, 0.9), lambda: browser.click(".frame", "nap"), lambda: browser.press("/", *"main"),
                 lambda: browser.click("#functions-tab"), lambda: browser.click("#functions td button", "main")]
        visited = []
        for step in [lambda: None, *steps]:
            step()
            browser.mouse("mouseMoved", dict(x=0, y=0, width=0, height=0))
            visited.append((browser.evaluate("location.hash"), self.state()))
        self.assertEqual(len({link for link, _ in visited}), len(visited))
        browser.load("Page.reload")
        for link, state in visited[::-1]:
            self.assertEqual(self.state(), state, link)
            if link:
                browser.back()
        for link, state in visited:
            browser.open(self.folder / "out.html", link)
            self.assertEqual(self.state(), state, link)

    def test_controls_agree_with_the_picture_after_another_page(self):
        self.show(capture=waiting_capture())
        self.browser.evaluate("document.getElementById('event').focus()")
        self.browser.press("ArrowDown", "/", *"nap")
        before = self.state()
        self.browser.load("Page.navigate", url="about:blank")
        self.browser.load("Runtime.evaluate", expression="history.back()")
        self.assertEqual(self.state(), before)
        self.assertIn("30.00%", self.text("#found"))

    def test_a_damaged_link_still_shows_the_profile(self):
        self.show()
        self.visit(view="x", event="y", zoom="zz.-1.", frame="!", match="-3", time="a,b", thread="z", function="none", **{"sort-functions": "99"})
        self.assertIn("parse 60.00%", self.frames())


class Timeline(PageCase):
    def test_tracks_show_running_and_waiting_and_a_drag_limits_the_views(self):
        self.show(capture=waiting_capture())
        browser = self.browser
        self.assertEqual(browser.texts("#tracks .thread"), [f"app ({PID})", f"app ({PID + 1})"])
        self.assertEqual(browser.evaluate("[...document.querySelectorAll('#tracks button')].map(e => e.tabIndex)"), [0, -1])
        plot = browser.box(".plot")
        for selector, start, end in (".track:first-child path.waiting", 0.1, 0.7), (".track:last-child path.running", 0.8, 1):
            box = browser.box(f"#tracks {selector}")
            self.assertAlmostEqual((box["left"] - plot["left"]) / plot["width"], start, delta=0.01)
            self.assertAlmostEqual((box["right"] - plot["left"]) / plot["width"], end, delta=0.01)
        browser.drag(".plot", 0.75, 0.2)
        self.assertEqual(self.frames()[2:], ["main 100.00%", "other 100.00%"])
        browser.press("2")
        self.assertEqual([row[2] for row in self.cells("#functions")], ["other", "main"])
        browser.click("#tracks .thread", f"app ({PID + 1})")
        self.assertIn("There are no samples in this range", self.visible_text())
        browser.click(".plot")
        self.assertEqual(self.cells("#functions")[0][:3], ["33.33%", "33.33%", "work"])

    def test_only_times_give_tracks(self):
        self.save(waiting_capture(), "timed.data")
        for options, tracks in ([], 0), (["--time-quantum=100ms"], 2):
            self.profconv("timed.data", *options, "-o", "a.xml")
            self.show("a.xml")
            self.assertEqual(len(self.browser.texts(".plot")), tracks)
        self.visit(event="wall", time="0.1,0.7", search="nap")
        self.assertEqual(self.text("#found"), "50.00% (600.00 ms) in nap")


class Comparisons(PageCase):
    def test_colours_are_by_change(self):
        self.save(capture_of({"main;parse;read": 500, "main;gone": 500}), "base.data")
        for name in "diff.svg", "diff.html":
            self.show("diff", "base.data", "perf.data", "--top=30", name=name)
            colours = dict(self.browser.evaluate(
                "[...document.querySelectorAll('.frame')].map(g => [g.children[1].textContent, g.firstChild.getAttribute('fill')])"))
            self.assertEqual([colours[name] for name in ("gone", "main", "lookup")], ["#5b9bf0", "#e4e4e7", "#f4624f"])
        self.browser.press("2")
        self.browser.click("th button", "Function")
        self.assertEqual(self.browser.texts("tr.plain td:first-child")[:2], [HOSTILE, "emit"])
        self.browser.click("td button", "emit")
        self.assertEqual(self.browser.texts(".match .name"), ["emit"])

    def test_the_gates_verdict_comes_first_and_a_search_gives_both_sides(self):
        for scale, status, words in (10, 1, "Slower by .*encode"), (0.02, 4, "Cannot tell"):
            command = ["diff", "--fail-above=2"]
            for side, encode in ("base", 200), ("new", 300):
                stacks = [{"main;parse": int(800 * scale) + noise, "main;encode": int(encode * scale)} for noise in (-2, 0, 2)]
                command += [f"--{side}", *(self.save(capture_of(run, gate.CLOCK, period=gate.MILLISECOND), f"{side}{i}.data") for i, run in enumerate(stacks))]
            self.show(*command, status=status)
            verdict = self.profconv(*command, status=status).stdout.splitlines()[0]
            self.assertRegex(verdict, words)
            self.assertEqual(self.visible_text().splitlines()[0], verdict)
            self.search("encode")
            self.assertEqual(self.text("#found"), f"{200 * scale:.1f} ms → {300 * scale:.1f} ms (+10.00% of a run) in encode")


@needs_recording
class Source(PageCase, Recording):
    def test_lines_have_shares_and_text_on_request(self):
        self.record_whole(*EVERY_FAULT, "-o", "lines.data", self.compile("hot_line.c", "-O2"))
        text = (PROGRAMS / "hot_line.c").read_text().splitlines()
        second, inlines, calls = (next(n for n, line in enumerate(text, 1) if f"/* {mark}" in line) for mark in ("second", "inlines", "calls"))
        for options in [], ["--with-source"]:
            self.show("lines.data", "--focus=work$", "--percentage=relative", *options)
            self.browser.press("2")
            self.assertEqual(self.text("#functions .inlined"), "74.07% in touch (inlined)")
            self.browser.click("#function-actions button", "Source")
            rows = [row for row in self.cells("#source-view") if row[0]]
            self.assertEqual([row[:3] for row in rows], [["16.67%", "16.67%", str(second)], ["74.07%", "74.07%", str(inlines)], ["0.00%", "9.26%", str(calls)]])
            self.assertEqual(rows[0][3], text[second - 1] if options else "")
        self.browser.click("#source-view td button", "→ touch")
        self.assertIn("/* hottest */", self.text("#source-view .selected"))
