"""The static file, and the CI files that fetch and run it."""
import json
import os
import platform
import re
import shutil
import tarfile

from harness import GOLDEN, PROFCONV, ROOT, Case, needs, needs_recording

NAME = f"profconv-{platform.machine()}"
STATIC = ROOT / "build/static" / NAME
ENTER = ["chroot"] if os.geteuid() == 0 else ["unshare", "-r", "chroot"]


class EmptyRoot(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "root").mkdir()
        shutil.copy(STATIC, self.folder / "root/profconv")

    def inside(self, *words, **options):
        return self.command(*ENTER, "root", "/profconv", *words, **options)

    @needs_recording
    def test_it_records_the_demo_and_reports_it_in_every_format(self):
        self.command(STATIC, "record", "-o", "root/perf.data", self.compile("demo.c", "-O2"))
        self.assertRegex(self.inside().stdout, r"\[\.\] main")
        for name in "stdio", "folded", "xml", "svg", "html", "pprof", "firefox", "json":
            self.assertEqual(self.inside("--format", name, binary=True).stdout, self.profconv("root/perf.data", "--format", name, binary=True).stdout, name)

    def test_encodings_need_no_files_of_the_host(self):
        archive = (GOLDEN / "version-1.xml").read_text().replace('"leaf"', '"€leaf"')
        inputs = {"a.xml": archive.replace("UTF-8", "windows-1252").encode("cp1252"), "b.xml": archive.replace("UTF-8", "UTF-16").encode("utf-16"),
                  "c": "main;\U0001f525;€leaf 3\n".encode("utf-16")}
        for name, content in inputs.items():
            self.write(f"root/{name}", content)
            stacks = self.inside(name, "--format=folded").stdout
            self.assertIn("€leaf", stacks)
            self.assertEqual(stacks, self.profconv(f"root/{name}", "--format=folded").stdout)

    def test_it_says_what_it_lacks_and_what_it_holds(self):
        self.assertIn("the static file has no --debuginfod", self.inside("--debuginfod", status=2).stderr)
        self.assertRegex(self.inside("help", "notices").stdout, r"(?s)==== glibc .*==== elfutils .*==== zydis .*GNU LESSER GENERAL PUBLIC LICENSE")
        self.assertNotIn(".symtab", self.command("readelf", "-S", STATIC).stdout)

    def test_it_can_be_linked_again(self):
        with tarfile.open(f"{STATIC}-relink.tar.gz") as kit:
            kit.extractall(self.folder)
        self.command(f"{NAME}-relink/link", "again")
        self.assertEqual((self.folder / "again").read_bytes(), STATIC.read_bytes())


@needs("yq")
class Jobs(Case):
    """The steps of each job, run as its service would."""

    def parsed(self, text):
        return json.loads(self.command("yq", ".", stdin=text.encode(), own_home=False).stdout)

    def examples(self):
        return re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/ci.md").read_text(), re.M | re.S)

    def commit_benchmark(self, ending):
        self.write("work.c", (ROOT / "bench/gate_work.c").read_text())
        self.write("Makefile", f"bench:\n\tcc -O2 work.c -o work\n\tprintf '#!/bin/sh\\n$(CURDIR)/work 100 {ending}' >$@\n\tchmod +x $@\n")
        self.command("sh", "-ec", "git init -q; git add work.c Makefile; git -c user.name=test -c user.email=test@example.invalid commit -qm change")

    def check_job(self, run_job):
        """`run_job` returns the job's status."""
        self.commit_benchmark("100 50000000")
        for ending, status, verdict, mark in [("400 50000000", 1, r"Slower by .*: suspect went from ", "<failure"),
                                              ("100 1000; kill -SEGV $$$$", 4, "a new run failed with status 139", "<error")]:
            self.commit_benchmark(ending)
            (self.folder / "bench").unlink(missing_ok=True)
            self.assertEqual(run_job(), status)
            for name in "diff.md", "diff.html", "junit.xml":
                self.assertRegex((self.folder / "profiles" / name).read_text(), verdict)
            self.assertEqual((self.folder / "profiles/junit.xml").read_text().count(mark), 1)
            self.profconv("diff", "profiles/base.xml.zst", "profiles/new.xml.zst", "--fail-above=2", status=status)

    @needs_recording
    def test_the_script(self):
        (script,) = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/ci.md").read_text(), re.M | re.S)
        path = f"{os.path.dirname(PROFCONV[0])}:{os.environ['PATH']}"
        self.check_job(lambda: self.command("sh", "-c", script, status=None, env=dict(PATH=path, BASE_COMMIT="HEAD^1")).returncode)

    @needs_recording
    def test_the_action(self):
        action = self.parsed((ROOT / "action.yml").read_text())
        _, build, use = self.parsed(self.examples()[0])["jobs"]["profile"]["steps"]
        self.write(f"owner/profconv/releases/download/v1/{NAME}", STATIC.read_bytes())
        values = {f"inputs.{name}": use["with"].get(name, spec.get("default")) for name, spec in action["inputs"].items()}
        values.update({"github.server_url": self.folder.as_uri(), "github.action_repository": "owner/profconv", "github.action_ref": "v1"})

        def filled(text):
            return re.sub(r"\$\{\{ (.*?) }}", lambda match: values[match[1]], text)

        def run_job():
            shutil.rmtree(self.folder / "temp", ignore_errors=True)
            paths, summary, status = self.write("temp/paths", ""), self.write("temp/summary", ""), 0
            for step in build, *action["runs"]["steps"]:
                if "uses" in step:
                    self.assertEqual((step["if"], filled(step["with"]["path"])), ("always()", "profiles"))
                elif step.get("if") == "always()" or not (status or "if" in step):  # this is no hosted runner
                    env = dict(RUNNER_TEMP=str(paths.parent), GITHUB_PATH=str(paths), GITHUB_STEP_SUMMARY=str(summary),
                               PATH=":".join([*paths.read_text().split(), os.environ["PATH"]]), **{key: filled(text) for key, text in step.get("env", {}).items()})
                    status |= self.command("bash", "-eo", "pipefail", "-c", step["run"], env=env, status=None).returncode
            self.assertEqual(summary.read_text(), (self.folder / "profiles/diff.md").read_text())
            return status

        self.check_job(run_job)

    @needs_recording
    def test_the_gitlab_template(self):
        job = self.parsed(self.examples()[1])["profile"]
        template = self.parsed((ROOT / "templates/gitlab.yml").read_text())[job["extends"]]
        env = {key: str(value) for key, value in {**template["variables"], **job["variables"]}.items()}
        env.update(PROFCONV_RELEASE=STATIC.parent.as_uri(), CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD^1")
        self.check_job(lambda: self.command("sh", "-ec", "\n".join(job["before_script"] + template["script"]), env=env, status=None).returncode)

    @needs("actionlint")
    def test_actionlint(self):
        self.command("git", "init", "-q")
        self.write("action.yml", (ROOT / "action.yml").read_text())
        shutil.copytree(ROOT / ".github", self.folder / ".github")
        example = re.sub(r"uses: \S+/profconv@\S+", "uses: ./", self.examples()[0])
        self.write(".github/workflows/example.yml", example)
        self.command("actionlint")
        self.write(".github/workflows/example.yml", example.replace("new:", "newer:"))
        self.assertIn('input "newer" is not defined', self.command("actionlint", status=1).stdout)
