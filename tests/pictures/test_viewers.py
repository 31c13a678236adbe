"""The exports, opened by speedscope and by the Firefox Profiler's own command."""
import base64
import json
import os
import pathlib

from browser import Browser
from exports import archive_in, two_threads
from harness import GOLDEN, ROOT, Case

VIEWERS = pathlib.Path(os.environ.get("VIEWERS", ROOT / "build/viewers/node_modules"))
SPEEDSCOPE = VIEWERS / "speedscope/dist/release"


class FirefoxProfiler(Case):
    def ask(self, *words):
        return self.command("node", VIEWERS / ".bin/profiler-cli", *words, env=dict(PROFILER_CLI_SESSION_DIR=str(self.folder / "sessions"))).stdout

    def functions(self, *words):
        self.profconv(*words, "-o", "out.firefox.json")
        self.addCleanup(self.ask, "stop", "--all")
        self.ask("load", "out.firefox.json")
        found = json.loads(self.ask("thread", "functions", "--json", "--limit=1000"))["functions"]
        return {each["name"]: (each["selfSamples"], each["totalSamples"]) for each in found}

    def test_milliseconds_of_a_thread(self):
        self.assertEqual(self.functions(self.save(two_threads())), dict(main=(0, 4), parse=(3, 3), emit=(1, 1)))

    def test_inline_frames_without_times(self):
        self.assertEqual(self.functions(GOLDEN / "version-1.xml", "--lines")["inner"], (7, 18))
        self.assertIn("inner (inl)", self.ask("thread", "samples-top-down"))


class InBrowser(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def table(self, *words):
        """speedscope's totals and own weights. Its command hands it a file in a script like this."""
        content = base64.b64encode(self.profconv(*words, binary=True).stdout).decode()
        script = self.write("load.js", f'speedscope.loadFileFromBase64("out.json", "{content}")')
        self.browser.call("Page.navigate", url="about:blank")
        self.browser.call("Page.navigate", url=f"{(SPEEDSCOPE / 'index.html').as_uri()}#localProfilePath={script}&view=sandwich")
        for _ in range(1000):
            self.browser.settle()
            rows = zip(*[iter(self.browser.texts("td"))] * 3)
            functions = {name: (total.split()[0], own.split()[0]) for total, own, name in rows if "%" in total}
            if functions:
                return functions
        self.fail(self.browser.texts("body"))

    def test_speedscope(self):
        self.assertEqual(self.table(self.save(two_threads()), "--format=speedscope"),
                         dict(main=("4.00ms", "0.00ns"), parse=("3.00ms", "3.00ms"), emit=("1.00ms", "1.00ms")))
        self.profconv(GOLDEN / "version-1.xml", "--lines", "-o", "out.speedscope.json")
        self.command("jsonschema", "-i", "out.speedscope.json", SPEEDSCOPE / "file-format-schema.json", own_home=False)

    def test_speedscope_reads_the_trace(self):
        self.assertEqual(self.table(self.save(two_threads()), "--format=trace"),
                         dict(main=("4.00ms", "0.00ns"), parse=("3.10ms", "3.10ms"), emit=("900.00µs", "900.00µs")))

    def test_our_page_shows_bytes_as_sizes(self):
        self.profconv(archive_in(self, "bytes", {"main": 3}, 1 << 20), "-o", "out.html")
        self.browser.open(self.folder / "out.html")
        self.assertEqual(self.browser.texts("#totals"), ["Total 3.15 MB in 3 samples."])
