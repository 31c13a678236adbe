"""Event syntax and the choice of memory events, on sysfs trees as the kernel's ABI describes them."""
from sysfs import INTEL_EVENTS, INTEL_FORMAT, SysfsCase


class Events(SysfsCase):
    def test_generic_cache_and_raw_events(self):
        self.assertEqual(self.pick("type config", "-e", "instructions,LLC-store-misses,r1a8", "-e", "cs"),
                         [(0, 1), (3, 0x10102), (4, 0x1a8), (1, 3)])

    def test_pmu_terms(self):
        self.pmu("cpu", 4, INTEL_FORMAT)
        self.assertEqual(self.pick("type config config1", "-e", "cpu/event=0x3c,umask=2,inv,split=0xab,ldlat=9/"),
                         [(4, 0xa0b0080023c, 9)])
        self.assertIn("does not fit", self.dry_run("-e", "cpu/event=0x100/", status=125).stderr)
        self.assertIn("unknown term 'nope'", self.dry_run("-e", "cpu/nope=1/", status=125).stderr)

    def test_hybrid_cpus(self):
        for name, number in ("cpu_core", 4), ("cpu_atom", 10), ("cpu_lowpower", 11):
            self.pmu(name, number, INTEL_FORMAT)
        self.assertEqual(self.pick("type config", "-e", "cpu_core/cycles/,cpu_atom/LLC-loads/u,cpu_lowpower/r3c/"),
                         [(0, 4 << 32), (3, 10 << 32 | 2), (11, 0x3c)])
        self.assertEqual(self.pick("type config leader", "-e", "{r1a8,instructions}"),
                         [event for i, pmu in enumerate([4, 10, 11]) for event in [(pmu, 0x1a8, 2 * i), (0, pmu << 32 | 1, 2 * i)]])
        self.assertIn("\ncpu_lowpower/cycles/u ", self.dry_run("-e", "cycles:u").stdout)

    def test_tracepoints(self):
        self.write("sys/kernel/tracing/events/sched/sched_switch/id", "316\n")
        self.assertEqual(self.pick("type config", "-e", "sched:sched_switch"), [(2, 316)])

    def test_bad_syntax_is_refused(self):
        for text in "cycles:x", "{cycles", "cycles/period=0/", "cycles/period=1", "cycles,", "cycles/call-graph=up/":
            self.assertIn("profconv:", self.dry_run("-e", text, status=125).stderr)

    def test_intel_memory_events(self):
        self.pmu("cpu", 4, {**INTEL_FORMAT, **INTEL_EVENTS})
        self.assertEqual(self.pick("type config config1", "--c2c"), [(4, 0x1cd, 30), (4, 0x82d0, 0)])
        self.assertEqual(self.pick("config1", "--c2c", "--ldlat", "50")[0], (50,))

    def test_intel_loads_behind_their_helper(self):
        self.pmu("cpu", 4, {**INTEL_FORMAT, **INTEL_EVENTS, "events/mem-loads-aux": "event=0x03,umask=0x82"})
        self.assertEqual(self.pick("config leader", "--c2c"), [(0x8203, 0), (0x1cd, 0), (0x82d0, 2)])

    def test_amd_memory_events(self):
        self.pmu("ibs_op", 11, {"format/cnt_ctl": "config:19"})
        (event,) = self.attributes("--c2c")
        address_cpu_weight_source = 1 << 3 | 1 << 7 | 1 << 14 | 1 << 15
        self.assertEqual((event["type"], event["config"], event["sample_type"] & address_cpu_weight_source),
                         (11, 0, address_cpu_weight_source))
