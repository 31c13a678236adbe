"""The HTML page of a capture in Chromium: its size, its first paint beside speedscope's, and how fast it answers."""
import os
import pathlib
import statistics
import sys
import tempfile
import time

from measure import BENCH, PROFCONV, cost, print_row, print_titles, run, shown

sys.path.append(str(BENCH.parent / "tests/lib"))
from browser import Browser  # noqa: E402

SPEEDSCOPE = pathlib.Path(os.environ["VIEWERS"]) / "speedscope/dist/release/index.html"
TRIES = 5
# From the input event that the browser timed until the frame after it has been drawn.
WATCH = """for (const kind of ["pointerup", "keydown", "input"]) addEventListener(kind, ({timeStamp}) => {
    window.answered = new Promise(done => setTimeout(() => requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)))));
}, true)"""


def seconds_to_paint(browser, url, is_ready):
    browser.load("Page.navigate", url="about:blank")
    began = time.perf_counter()
    browser.load("Page.navigate", url=url)
    while not browser.evaluate(is_ready):
        browser.settle()
    browser.settle()
    return time.perf_counter() - began


def answers(browser, page):
    steps = {"Zoom": lambda: browser.click("#flame .frame:nth-child(12)"), "Zoom out": lambda: browser.press("Escape"),
             "Search, first letter": lambda: browser.press("/", "e"), "Search, second letter": lambda: browser.press("m"),
             "Next match": lambda: browser.press("Enter"), "Range": lambda: (browser.open(page), browser.evaluate(WATCH), browser.drag(".plot", 0.2, 0.9)),
             "Functions": lambda: browser.click("#functions-tab"), "Range, in Functions": lambda: browser.drag(".plot", 0.1, 0.8),
             "Hide a function": lambda: browser.click("#function-actions button", "Hide function")}
    browser.open(page)
    browser.evaluate(WATCH)
    return {name: (step(), browser.evaluate("answered"))[1] for name, step in steps.items()}


def bench(browser, capture, scratch):
    page, theirs, script = (scratch / name for name in ("page.html", "out.speedscope.json", "load.js"))
    run(PROFCONV, capture, "-o", theirs)
    # Its command hands it a file in a script like this.
    script.write_text(f'speedscope.loadFileFromBase64("out.json", "{run("base64", "-w0", theirs).stdout}")')
    print_titles(pathlib.Path(capture).stem, "profconv's page", "speedscope")
    print_row("Written in", shown(cost(PROFCONV, capture, "-o", page)), "")
    print_row("Size", *(f"{path.stat().st_size / 1e6:.1f} MB" for path in (page, theirs)))
    pages = [(page.as_uri(), "!!document.querySelector('.frame')"),
             (f"{SPEEDSCOPE.as_uri()}#localProfilePath={script}", "document.querySelectorAll('canvas').length > 2")]
    print_row("Painted in", *(f"{statistics.median(times):.2f} s" for times in zip(*([seconds_to_paint(browser, *each) for each in pages] for _ in range(TRIES)))))
    tries = [answers(browser, page) for _ in range(TRIES)]
    for name in tries[0]:
        print_row(name, f"{statistics.median(times[name] for times in tries):.0f} ms", "")


with tempfile.TemporaryDirectory() as folder:
    chromium = Browser(1400, 900)
    for path in sys.argv[1:]:
        bench(chromium, path, pathlib.Path(folder))
    chromium.close()
