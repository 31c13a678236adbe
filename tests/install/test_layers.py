"""scripts/check-layers refuses what it should."""
import shutil

from harness import ROOT, Case


class Layers(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "docs").mkdir()
        shutil.copy(ROOT / "docs/architecture.md", self.folder / "docs")
        self.write("src/formats/good.c", '#include "aggregate/naming.h"\n#include "base/table.h"\n')
        self.objects = [self.build("one", "int two(void); int one(void) { return two(); }")]

    def build(self, name, text):
        self.command("gcc", "-c", self.write(f"{name}.c", text))
        return f"{name}.o"

    def check(self, status):
        return self.command(ROOT / "scripts/check-layers", ".", *self.objects, status=status).stderr

    def test_an_include_against_the_layers(self):
        self.check(0)
        for source, header in ("aggregate", "reader/capture.h"), ("base", "model/profile.h"), ("unlisted", "base/table.h"), ("model", "model/../cli/load.h"), \
                ("formats/import", "formats/export/trace.h"), ("aggregate", "aggregate/views/rows.h"), ("gate/unlisted", "base/table.h"):
            path = self.write(f"src/{source}/bad.c", f'#include "{header}"\n')
            self.assertIn(f"src/{source}/bad.c may not include {header}", self.check(1))
            path.unlink()

    def test_a_cycle_between_folders(self):
        self.write("src/formats/reports/web/page.c", '#include "formats/xml/markup.h"\n')
        self.check(0)
        self.write("src/formats/xml/markup.c", '#include "formats/reports/web/page.h"\n')
        self.assertIn("a cycle between folders", self.check(1))

    def test_a_cycle_between_objects(self):
        self.objects.append(self.build("two", "int one(void); int two(void) { return one(); }"))
        self.assertIn("a cycle between objects", self.check(1))
