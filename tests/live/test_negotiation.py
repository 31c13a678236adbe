"""The recorder on kernels and CPUs that are not here: other_kernel.c and a made-up sysfs stand in."""
import os
import re

from harness import PROFCONV, needs_recording, plain_build_only, under
from recording import Recording
from sysfs import SysfsCase
from truth import TREE

SYS_ADMIN, PERFMON = 1 << 21, 1 << 38
# What each version is the last to refuse.
LINUX_6_11 = "attr.inherit && attr.sample_type & PERF_SAMPLE_READ"
LINUX_5_19 = f"{LINUX_6_11} || attr.read_format & PERF_FORMAT_LOST"
LINUX_5_11 = f"{LINUX_5_19} || attr.build_id"


class OtherKernel(Recording, SysfsCase):
    def kernel(self, refusal, *flags):
        self.compile("other_kernel.c", "-shared", "-fPIC", f"-DREFUSAL=({refusal})", *flags, name="kernel.so")
        self.env = dict(LD_PRELOAD="./kernel.so", SYSFS_PATH=str(self.folder / "sys"))

    def record(self, *words, **options):
        self.write("opened", "")
        return super().record(*words, env=self.env, **options)

    def opened(self, keys):
        """Those fields of the events that opened, less the dummy ones."""
        events = [dict(re.findall(r"(\w+)=(\S+)", line)) for line in (self.folder / "opened").read_text().splitlines()
                  if not line.startswith("type=1 config=9 ")]
        return {tuple(int(event[key]) for key in keys.split()) for event in events}


@plain_build_only
@needs_recording
class Refusals(OtherKernel):
    def advice(self, *words, paranoid=2, capabilities=0, users=2**32 - 1):
        self.write("root/proc/sys/kernel/perf_event_paranoid", f"{paranoid}\n")
        self.write("root/proc/self/status", f"Name:\tprofconv\nCapEff:\t{capabilities:016x}\n")
        self.write("root/proc/self/uid_map", f"{0:10} {0:10} {users:10}\n")
        return self.record(*words, "true", status=125).stderr

    def test_a_strict_setting_is_named_with_its_sysctl(self):
        self.kernel("EACCES")
        for capabilities in 0, PERFMON:
            self.assertRegex(self.advice(paranoid=4, capabilities=capabilities),
                             "is 4, which forbids all recording; run `sysctl kernel.perf_event_paranoid=2`, or give CAP_SYS_ADMIN")
        self.assertRegex(self.advice("-e", "cycles:k"), "sampling the kernel; .*paranoid=1`, or give CAP_PERFMON")
        self.assertRegex(self.advice("-a", "--call-graph=no", paranoid=1), "whole CPUs; .*paranoid=0`, or give CAP_PERFMON")

    def test_capabilities_do_not_count_in_a_user_namespace(self):
        self.kernel("EACCES")
        self.assertRegex(self.advice(paranoid=3, capabilities=SYS_ADMIN, users=65536), "paranoid=2` on the host; capabilities do not")

    def test_where_the_setting_allows_it_a_security_module_is_named(self):
        self.kernel("EACCES")
        for words, settings in ([], {}), (["-e", "cycles:k"], dict(capabilities=PERFMON)), ([], dict(paranoid=3, capabilities=SYS_ADMIN)):
            self.assertRegex(self.advice(*words, **settings), "^profconv: a security module")

    def test_another_users_process(self):
        self.kernel("pid ? EACCES : 0")
        self.assertIn(f"may not observe task {os.getpid()}", self.advice("-p", os.getpid()))

    def test_gvisor_is_not_sent_to_the_list_of_events(self):
        self.kernel("ENODEV")
        self.assertRegex(self.advice(), "^profconv: this kernel has no events at all, as in a sandbox such as gVisor")
        self.kernel("attr.type == PERF_TYPE_HARDWARE ? ENOENT : 0")
        self.assertIn("cannot sample instructions; see `profconv record --list`", self.advice("-e", "instructions"))


@plain_build_only
@needs_recording
class Fallbacks(OtherKernel):
    def test_an_old_kernel_costs_only_what_it_lacks(self):
        self.compile("tree.c", "-O2")
        for lacks, losses in (LINUX_6_11, []), (LINUX_5_19, ["lost samples"]), (LINUX_5_11, ["lost samples", "build ids"]):
            self.kernel(f"{lacks} ? EINVAL : 0")
            said = self.record("-e", "cycles/period=1/P", "--call-graph=unwind,1024", "./program").stderr
            self.assertEqual(re.findall("lost samples|build ids|precisely|new threads", said), losses)
            self.assertEqual(self.opened("precise_ip inherit"), {(3, 1)})
            self.assertEqual(under(self.folded(), "run"), TREE)

    def test_a_group_that_is_read_cannot_follow_threads_before_linux_6_12(self):
        self.kernel(f"{LINUX_5_11} ? EINVAL : 0")
        self.assertEqual(self.record("-e", "{cycles:pp,instructions}:S", "true").stderr.count("new threads"), 1)
        self.assertEqual(self.opened("config precise_ip inherit"), {(0, 2, 0), (1, 0, 0)})

    def test_precision_drops_only_as_far_as_it_must(self):
        for most in 2, 0:
            self.kernel(f"{LINUX_5_19} ? EINVAL : attr.precise_ip > {most} ? EOPNOTSUPP : 0")
            self.assertEqual("cannot be sampled precisely" in self.record("-e", "cycles:P", "true").stderr, not most)
            self.assertEqual(self.opened("type precise_ip"), {(0, most)})

    def test_precision_that_was_asked_for_is_not_dropped(self):
        for cause in "EOPNOTSUPP", "EINVAL":
            self.kernel(f"attr.precise_ip > 1 ? {cause} : 0")
            self.assertIn("cannot sample cycles:pp so precisely", self.record("-e", "cycles:pp", "true", status=125).stderr)

    def test_ibs_is_kept_to_user_mode_by_its_software_filter(self):
        self.kernel("!attr.exclude_kernel ? EACCES : attr.type == 11 && !(attr.config2 & 1) ? EINVAL : 0")
        self.pmu("ibs_op", 11, {})
        self.assertIn("before Linux 6.14", self.record("-e", "ibs_op//", "true", status=125).stderr)
        self.assertIn("estimated from time samples", self.record("--c2c", "true").stderr)
        self.pmu("ibs_op", 11, {"format/swfilt": "config2:0"})
        for words in ["-e", "ibs_op//"], ["-e", "ibs_op//u"], ["--c2c"]:
            self.record(*words, "true")
            self.assertEqual(self.opened("type config2 exclude_kernel"), {(11, 1, 1)})

    def test_multiplexing_is_told_by_the_recorder_and_the_report(self):
        for share in 100, 40:
            self.kernel("0", f"-DSHARE={share}")
            said = self.record("-e", "instructions", "true").stderr
            self.assertEqual(re.findall(r"instructions was multiplexed, and counted for only (\d+)%", said), ["40"] * (share < 100))
            self.profconv("-o", "archive.xml")
            for name in "perf.data", "archive.xml":
                self.assertEqual("were multiplexed" in self.profconv(name).stderr, share < 100)

    def test_each_kind_of_core_gets_its_own_event(self):
        cpus = sorted(os.sched_getaffinity(0))
        self.pmu("cpu_core", 4, {"cpus": cpus[0]})
        self.pmu("cpu_atom", 10, {"cpus": cpus[-1]})
        self.kernel("0")
        self.record("-e", "instructions,r3c", "true")
        self.assertEqual(self.opened("type config cpu"),
                         {(0, 4 << 32 | 1, cpus[0]), (0, 10 << 32 | 1, cpus[-1]), (4, 0x3c, cpus[0]), (10, 0x3c, cpus[-1])})

    def test_a_hybrid_cpu_without_counters_samples_a_clock(self):
        self.pmu("cpu_core", 4, {"cpus": 0})
        self.pmu("cpu_atom", 10, {"cpus": "1-4095"})
        self.kernel("attr.type == PERF_TYPE_HARDWARE ? ENOENT : 0")
        self.record("true")
        self.assertEqual(re.findall(r"event : name = (\w+/[^/]*/)", self.profconv("--header-only").stdout),
                         ["cpu_core/cpu-clock/", "cpu_atom/cpu-clock/"])


@plain_build_only
@needs_recording
class KernelSymbols(OtherKernel):
    def test_a_list_that_is_out_of_order(self):
        self.kernel("0")
        self.write("root/proc/kallsyms", "ffffffff81000000 T _text\nffffffff80000000 T _etext\nffffffff81000300 T _etext\n")
        self.record("--no-compress", "-e", "page-faults", "true")
        self.assertIn((0x300 << 64 | 0xffffffff81000000).to_bytes(16, "little"), (self.folder / "perf.data").read_bytes())

    def test_binaries_are_opened_while_the_kernel_is_slow_to_list_them(self):
        self.kernel("0")
        symbols, files = self.write("root/proc/kallsyms", ""), self.write("files", "")
        symbols.unlink()
        os.mkfifo(symbols)
        self.compile("tree.c", self.source("linger.c"), "-O2")
        recorder = self.start(*PROFCONV, "record", "-e", "page-faults/period=1/", "--call-graph=unwind,1024",
                              "sh", "-c", "sleep 0.2; ./program; rm program", env={**os.environ, **self.env})
        self.wait_until(lambda: "/program\n" in files.read_text())
        self.release(recorder)
        self.wait_until(lambda: not (self.folder / "program").exists())
        os.close(os.open(symbols, os.O_WRONLY | os.O_NONBLOCK))  # fails unless the recorder waits there
        self.assertEqual(recorder.wait(), 0)
        self.assertEqual(under(self.folded(), "run"), TREE)
