"""`annotate`, on built captures."""
from capture import capture_of
from harness import Case


class Names(Case):
    def test_operands(self):
        self.save(capture_of({"main;_ZN5codec6encodeIiEEvv": 3, "main;decode": 1}))
        for words in ["codec::encode<int>"], ["perf.data", "codec::encode"], ["-i", "perf.data", "_ZN5codec6encodeIiEEvv"], ["perf.data"], []:
            self.assertRegex(self.profconv("annotate", *words).stdout, r"^codec::encode<int> in app: own 75.00%, total 75.00%\nIt has no source lines")
        self.assertIn("no sample is in a function 'decdoe'; the nearest is 'decode'", self.refusal("annotate", "decdoe"))
        self.assertIn("the nearest is 'decode'", self.refusal("diff", "perf.data", "perf.data", "--format=annotate", "--function=decdoe"))
