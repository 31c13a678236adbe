"""Users' text stays text in every format."""
import gzip
import json
import re
import xml.etree.ElementTree as ElementTree

from capture import PID, Capture, capture_of
from harness import Case

COMMANDS = ["[ET_NET 0]", "pool 2 x", "#hash", "a;b", "<&>", "", "two\nlines", "\033[2Jwipe", "z",
            "1234567890123€".encode()[:15]]
SYMBOLS = ["</script><img>&k", "]]>", "quote\"'\\x41", "\033]0;title\a", b"\xff\xc0", "\u202eflip", "\uffff", "näme",
           "`a`|@all", "\u009b2J"]
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]")


class Text(Case):
    def setUp(self):
        super().setUp()
        capture = Capture()
        capture.load("/My App (1)/<a>\033.out", SYMBOLS)
        for i, (command, symbol) in enumerate(zip(COMMANDS, SYMBOLS)):
            capture.comm(command, tid=PID + 1 + i)
            capture.sample([symbol], i + 1, tid=PID + 1 + i)
        self.save(capture)
        self.save(capture_of({"other": 500}), "base.data")

    def outputs(self):
        for name in "stdio", "folded", "xml", "svg", "html", "script":
            yield self.profconv("--format", name).stdout
        for name in "stdio", "markdown", "json", "junit", "folded", "svg", "html":
            yield self.profconv("diff", "base.data", "perf.data", "--top=99", "--format", name).stdout

    def test_nothing_acts_on_a_terminal(self):
        for text in self.outputs():
            self.assertIn("näme", text)
            self.assertNotRegex(text, CONTROL)
        self.assertNotRegex(self.refusal("no\033[2Jfile"), CONTROL)

    def test_folded_loses_no_sample_and_no_frame(self):
        stacks = self.folded()
        self.assertEqual(sorted(stacks.values()), list(range(1, 11)))
        self.assertEqual([stack.split(";")[0] for stack in sorted(stacks, key=stacks.get)],
                         ["[ET_NET 0]", "pool 2 x", "#hash", "a:b", "<&>", "[unnamed]", "two\\x0alines", "\\x1b[2Jwipe", "z",
                          "1234567890123\\xe2\\x82"])
        self.assertEqual({stack.count(";") for stack in stacks}, {1})
        self.profconv("-o", "out.folded")
        self.assertEqual(self.folded("out.folded"), stacks)

    def test_xml_formats_are_well_formed(self):
        for words in ["--format=xml"], ["--format=svg"], ["diff", "base.data", "perf.data", "--top=99", "--format=junit"]:
            root = ElementTree.fromstring(self.profconv(*words).stdout)
            texts = [text or "" for element in root.iter() for text in [element.text, *element.attrib.values()]]
            self.assertTrue(any(SYMBOLS[0] in text for text in texts), words)

    def test_an_archive_returns_every_byte(self):
        self.profconv("-o", "a.xml")
        names = {frame.get("name") for frame in ElementTree.parse(self.folder / "a.xml").iter("frame")}
        raw = {re.sub(rb"\\x(..)", lambda match: bytes.fromhex(match[1].decode()), name.encode()) for name in names}
        self.assertEqual(raw, {name.encode() if isinstance(name, str) else name for name in SYMBOLS})
        self.assertEqual(self.profconv("a.xml").stdout, self.profconv().stdout)

    def test_the_pages_data_holds_no_markup(self):
        data = re.search(r'application/json">(.*?)</script>', self.profconv("--format=html").stdout, re.S)[1]
        self.assertNotIn("<", data)
        self.assertIn(SYMBOLS[0], json.loads(data)["names"])

    def test_pprof_strings_are_printable(self):
        self.assertIn(rb"\x1b]0;title\x07", gzip.decompress(self.profconv("--format=pprof", binary=True).stdout))
