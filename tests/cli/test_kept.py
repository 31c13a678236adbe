"""What released versions stored must open whole. These inputs are never refreshed."""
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
