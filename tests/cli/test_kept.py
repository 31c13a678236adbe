"""What released versions stored must open whole. These inputs are never refreshed."""
import json

from harness import GOLDEN, Case, under
from truth import TREE, TREE_WITHOUT_INLINES


class Kept(Case):
    def test_version_1_has_the_known_tree(self):
        for name in "version-1.data", "version-1.xml":
            self.assertEqual(under(self.folded(GOLDEN / name), "run"), TREE)
            self.assertEqual(under(self.folded(GOLDEN / name, "--no-inline"), "run"), TREE_WITHOUT_INLINES)

    def test_version_1_goldens(self):
        for name, options in ("tree.txt", []), ("tree-lines.folded", ["--format=folded", "--lines"]):
            text = self.profconv(GOLDEN / "version-1.data", *options).stdout
            self.assertEqual(self.profconv(GOLDEN / "version-1.xml", *options).stdout, text)
            self.assert_golden(name, text)

    def test_version_1_keeps_its_sharing(self):
        for name in "version-1-c2c.data", "version-1-c2c.xml":
            self.assertIn("false sharing: counters.hits (sharing.c:", self.profconv(GOLDEN / name, "--format=c2c").stdout)

    def test_version_2_keeps_its_runs(self):
        for name in "version-2.data", "version-2.xml":
            self.assertEqual(under(self.folded(GOLDEN / name), "run"), TREE)
            self.assertRegex(self.profconv(GOLDEN / name, "--format=xml").stdout,
                             r'<run .* flags="measured" elapsed="\d+" .*>\s*<label key="program" value="tree"/>')

    def test_version_2_keeps_its_waits(self):
        """Two threads each work for 30 ms and sleep for 100 under one lock, and the first joins the second."""
        for name in "version-2-waits.data", "version-2-waits.xml":
            rows = self.rows(GOLDEN / name, "-e", "wall", "--no-children", "-F", "period,sym")
            self.assertEqual({kind: round(int(time) / 10**7) for time, kind in rows if int(time) > 10**8},
                             {"[.] [wait: sleep]": 20, "[.] [wait: lock]": 13, "[.] [wait: join]": 13})

    def test_version_1_is_one_run_with_only_its_samples(self):
        result = json.loads(self.profconv("diff", GOLDEN / "version-1.data", GOLDEN / "version-1.xml", "--format=json").stdout)
        self.assertEqual(result["base"], result["new"])
        self.assertEqual(result["base"], dict(runs=1, samples=sum(self.folded(GOLDEN / "version-1.data").values())))
