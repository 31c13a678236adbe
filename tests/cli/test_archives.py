"""XML archives and folded stacks, written, read, merged and converted in batches."""
import re

from capture import Event, capture_of
from harness import GOLDEN, ROOT, Case, needs

STACKS = {"main;parse;näme": 60, "main;emit": 30, "main": 10}
TRUTH = {f"app;{stack}": count for stack, count in STACKS.items()}


class Archived(Case):
    def setUp(self):
        super().setUp()
        self.archive = self.profconv(self.save(capture_of(STACKS)), "--format=xml").stdout
        self.write("a.xml", self.archive)


class Archives(Archived):
    @needs("xmllint")
    def test_schema_and_summary(self):
        self.profconv("--header", "--lines", "--time-quantum", "1ms", "-o", "full.xml")
        self.command("xmllint", "--noout", "--schema", ROOT / "schemas/profconv-3.xsd", "a.xml", "full.xml",
                     GOLDEN / "version-1.xml")
        query = "string(//summary/function[@name='parse']/@total)"
        self.assertEqual(self.command("xmllint", "--xpath", query, "a.xml").stdout.strip(), "60.00")

    def test_endings_compress(self):
        for name, tool in ("b.xml.gz", "gzip"), ("b.xml.zst", "zstd"):
            self.profconv("-o", name)
            self.assertEqual(self.command(tool, "-dc", name).stdout, self.archive)
            self.assertEqual(self.folded(name), TRUTH)

    def test_the_host_is_stored_only_on_request(self):
        self.assertNotIn("test-host", self.archive)
        self.profconv("--header", "-o", "b.xml")
        self.assertEqual(self.profconv("b.xml", "--header").stdout, self.profconv("--header").stdout)

    def test_options_that_need_what_it_lacks(self):
        for options, cause in ((["--time", "1,2"], "times"), (["-s", "time"], "times"), (["--lines"], "--lines"),
                               (["-s", "srcline"], "--lines"), (["--header"], "--header"), (["--format=script"], "capture")):
            self.assertIn(cause, self.refusal("a.xml", *options))

    def test_resaved_copies_read_the_same(self):
        text = self.archive
        for copy in (text.replace("\n", "\r\n").encode(), text.encode("utf-8-sig"), re.sub(r"\n +", "\n\t", text).encode(),
                     re.sub(r"\n *", "", text).encode(), text.replace("UTF-8", "UTF-16").encode("utf-16"),
                     text.replace("UTF-8", "ISO-8859-1").encode("latin-1"), text.split("\n", 1)[1].encode(),
                     text.replace("<entries>", "<!-- note --><entries>").replace('"', "'").encode()):
            self.assertEqual(self.profconv(self.write("copy.xml", copy), "--format=xml").stdout, text)

    def test_no_doctype_or_entity_is_loaded(self):
        secret = self.write("secret", "hidden words")
        doctype = f'<!DOCTYPE profile [<!ENTITY leak SYSTEM "{secret.as_uri()}">]>\n<profile'
        message = self.refusal(self.write("b.xml", self.archive.replace("<profile", doctype).replace("main", "&leak;")))
        self.assertIn("DOCTYPE", message)

    def test_bad_archives_name_the_cause(self):
        self.assertIn("format version 4", self.refusal(self.write("b.xml", self.archive.replace('version="3"', 'version="4"'))))
        self.assertRegex(self.refusal(self.write("b.xml", self.archive.replace('object="1"', 'object="9"'))), r"line \d+.*object")
        self.assertIn("no such element", self.refusal(self.write("b.xml", '<?xml version="1.0"?><html/>')))

    def test_a_cut_archive_gives_its_whole_entries(self):
        self.write("b.xml", self.archive[:self.archive.rindex("<entry") + 9])
        self.assertEqual(len(self.folded("b.xml", status=3)), 2)

    def test_unlike_events_are_never_added(self):
        self.save(capture_of(STACKS, Event("cycles", config=7)), "b.data")
        self.assertEqual(self.profconv("a.xml", "b.data").stdout.count("Event count (approx.): 100\n"), 2)
        self.assertEqual(self.folded("a.xml", "perf.data"), {stack: 2 * count for stack, count in TRUTH.items()})

    def test_stable_output_of_two_runs(self):
        def run(pid, start, folder):
            capture = capture_of({})
            capture.comm("job", pid=pid)
            capture.load(f"{folder}/job", ["main"], start=start, pid=pid)
            capture.mmap("//anon", start * 2, 0x1000, pid=pid)
            capture.sample(["main", start * 2 + 8], 3, pid=pid, cpu=pid % 7)
            self.save(capture)
            views = [["-s", "pid,cpu,dso,sym"], *(["--format", name] for name in ("folded", "xml", "svg", "html", "script"))]
            return [self.profconv("--stable", *view).stdout for view in views]

        self.assertEqual(run(300, 0x5000000, "/build/1"), run(411, 0x6100000, "/work/22"))


class Folded(Case):
    TEXT = "main;load file;näme 12\nmain 3\nmain;load file;näme 1\n"

    def test_as_other_tools_and_editors_save_them(self):
        for copy in (self.TEXT, self.TEXT.replace("\n", "\r\n"), "\ufeff" + self.TEXT, self.TEXT.rstrip(),
                     self.TEXT.replace("\n", "\r"), self.TEXT.replace("\n", "  \n\n"), self.TEXT.encode("utf-16")):
            self.assertEqual(self.folded(self.write("in", copy)), {"main;load file;näme": 13, "main": 3})

    def test_a_bad_line_is_named_and_the_rest_kept(self):
        done = self.profconv(self.write("in", "a 1\nno weight\nb 2\n"), "--format=folded", status=3)
        self.assertEqual(done.stdout, "a 1\nb 2\n")
        self.assertIn("line 2", done.stderr)

    def test_weights_are_not_called_samples(self):
        self.assertIn("only weights", self.refusal(self.write("in", self.TEXT), "--format=folded", "--weight=samples"))


class Batch(Archived):
    def test_a_bad_input_does_not_stop_the_others(self):
        self.write("bad.data", b"\0\1\2")
        done = self.profconv("batch", "bad.data", "perf.data", "a.xml", "--format", "folded,xml", "--out-dir", "out", "-j2",
                             status=2)
        self.assertEqual(sorted(path.name for path in (self.folder / "out").iterdir()),
                         ["a.folded", "a.xml", "perf.folded", "perf.xml"])
        self.assertEqual((self.folder / "out/perf.xml").read_text(), self.archive)
        self.assertRegex(done.stdout.splitlines()[-1], "3 inputs: 2 done.* 1 failed$")

    def test_two_inputs_never_share_a_name(self):
        for count, name in enumerate(["x/perf.data", "y/perf.data", "y/perf.xml", "x_perf.data"], 1):
            self.save(capture_of({"main": count}), name)
        self.profconv("batch", "x/perf.data", "y/perf.data", "y/perf.xml", "x_perf.data", "--format=folded", "--out-dir=out")
        self.assertEqual(sorted(path.read_text() for path in (self.folder / "out").iterdir()),
                         [f"app;main {count}\n" for count in range(1, 5)])

    def test_an_input_is_never_replaced(self):
        self.assertIn("replace", self.refusal("batch", "a.xml", "--format=xml", "--out-dir=."))
