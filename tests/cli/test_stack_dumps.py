"""Reading the stacks that DTrace, bpftrace and BCC print."""
from harness import Case


def block(*lines, indent=14):
    return "".join(f"{' ' * indent}{line}\n" for line in lines)


class StackDumps(Case):
    def read(self, text, *words, **options):
        return self.folded(self.write("in.txt", text), *words, **options)

    def test_dtrace(self):
        text = ("dtrace: description 'profile-97' matched 1 probe\nCPU     ID     FUNCTION:NAME\n  0  67113     :tick-60s\n\n"
                + block("unix`copy+0x1", "unix`read", "", "run at a.js line 3", "app`0x2", "  7", "", "  2"))
        self.assertEqual(self.read(text), {"app+0x2;run at a.js line 3;read;copy": 7, "[no stack]": 2})

    def test_dtrace_keys(self):
        frames = block("libc`f+0x1", "app`main+0x2")
        for text in "  bash   \n" + frames + block("  3"), frames + "  bash        3\n", "  bash\n" + frames + "      12       3\n", "      12\n" + frames + "  bash   3\n":
            self.assertEqual(self.read("\n" + text), {"bash;main;f": 3}, text)

    def test_bpftrace(self):
        text = "Attaching 2 probes...\n^C\n\n@n[a]: 9\n@[]: 8\n@[\n    f+1\n    0x7f00\n]: 3\n@bytes[\n\t4005d6 g+4 (/bin/app)\n]: 64\n"
        self.assertEqual(self.read(text), {"[no stack]": 8, "0x7f00;f": 3})
        self.assertEqual(self.read(text, "--event", "@bytes"), {"g": 64})

    def test_bpftrace_keys_in_any_order(self):
        kernel, user = "\n    vfs_read+1\n    entry_SYSCALL_64+2\n", "\n    read+3\n    main+4\n"
        for key in (kernel, user, "app"), ("app", "12", user, kernel), (kernel, "app", user):
            self.assertEqual(self.read(f"@[{', '.join(key)}]: 5\n"), {"app;main;read;entry_SYSCALL_64;vfs_read": 5}, key)

    def test_bcc(self):
        profile = "Sampling at 49 Hertz... Hit Ctrl-C to end.\n^C\n" + block("copy", "--", "b'read'", "main", "-       my app (12)", "    4", indent=4)
        self.assertEqual(self.read(profile), {"my app;main;read;copy": 4})
        self.assertEqual(self.read(block("f+0x1", "main+0x2", "  app [12]", "  4", "", indent=2) + "Detaching...\n"), {"app;main;f": 4})

    def test_damage_loses_only_its_stack(self):
        for whole in block("a`f", "  3"), block("f", "  3"), "@[\n f+1\n]: 3\n":
            for rest in whole[:-4], whole.replace("3", "-3"):
                self.assertEqual(self.read(whole + rest, status=3), {"f": 3}, rest)

    def test_histograms_are_refused(self):
        self.assertIn("count or a sum", self.refusal(self.write("in.txt", "@[\n f+1\n]: \n[2, 4)  3 |@@@|\n")))
