"""Help, the man page, completion and the docs keep in step with the options."""
import re

from harness import ROOT, Case, needs

COMMANDS = "report", "record", "annotate", "script", "diff", "compare", "trend", "batch"


class Options(Case):
    def listed(self, command):
        options = re.findall(r"^  (?:-\w, |    )(--[\w-]+)", self.profconv(command, "--help").stdout, re.M)
        self.assertGreater(len(options), 20)
        return options

    def complete(self, *words):
        script = self.profconv("help", "bash").stdout + '\nCOMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _profconv; echo "${COMPREPLY[@]}"'
        return self.command("bash", "-c", script, "bash", "profconv", *words).stdout.split()

    def test_a_second_output_does_not_replace_the_first(self):
        self.assertIn("given twice", self.refusal(self.write("in", "a 1\n"), "-o", "a.svg", "-o", "b.folded"))

    def test_help_names_what_is_read(self):
        self.assertRegex(self.profconv("--help").stdout, r"Inputs.*:\n  perf, xml, jfr, .*pprof, folded\n")

    def test_the_man_page_has_every_option(self):
        sections = self.profconv("help", "man").stdout.replace("\\-", "-").split('.SH "profconv ')
        for command, section in zip(COMMANDS, sections[1:], strict=False):
            self.assertEqual(re.findall(r"^\\fB(?:-\w\\fR, \\fB)?(--[\w-]+)", section, re.M), self.listed(command))

    def test_bash_completes_every_option(self):
        for command in COMMANDS:
            self.assertEqual(self.complete(command, "--"), self.listed(command))
        self.assertEqual(self.complete("--format", "s"), ["stdio", "summary", "speedscope", "script", "svg"])
        self.assertEqual(self.complete("rec"), ["record"])

    @needs("zsh")
    def test_zsh_completes_every_option(self):
        script = self.write("completion", self.profconv("help", "zsh").stdout)
        for command in COMMANDS:
            words = self.command("zsh", "-fc", f'_arguments() {{ print -l -- "$@" }}; words=(profconv {command}); . {script}').stdout
            self.assertEqual(re.findall(r"^\*(--[\w-]+)", words, re.M), self.listed(command))

    def test_the_docs_name_every_option_of_perfs_that_is_refused(self):
        page = (ROOT / "docs/from-perf.md").read_text()
        works, refused = (re.findall(r"`(--[\w-]+)`", page.split(title)[1].split("\n## ")[0])
                          for title in ("## Options that work", "## Options that are refused"))
        self.assertEqual(set(refused), set(re.findall(r'"(--[\w-]+)"', (ROOT / "src/cli/report.c").read_text().split("refused[]")[1])))
        for option in works:
            self.assertNotRegex(self.refusal(option), "unknown option|not supported")

    def test_version(self):
        version = self.profconv("--version").stdout.split()[1]
        self.assertIn(f"\n## {version}", (ROOT / "CHANGELOG.md").read_text())
