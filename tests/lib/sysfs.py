"""Made-up sysfs trees, and the attributes that `record --dry-run` makes of them."""
import re

from harness import Case

INTEL_FORMAT = {"format/event": "config:0-7", "format/umask": "config:8-15", "format/ldlat": "config1:0-15",
                "format/split": "config:32-35,40-43", "format/inv": "config:23"}
INTEL_EVENTS = {"events/mem-loads": "event=0xcd,umask=0x1,ldlat=3", "events/mem-stores": "event=0xd0,umask=0x82"}


class SysfsCase(Case):
    def pmu(self, name, number, files):
        for path, text in {"type": number, **files}.items():
            self.write(f"sys/bus/event_source/devices/{name}/{path}", f"{text}\n")

    def dry_run(self, *words, **options):
        return self.profconv("record", "--dry-run", *words, "true", env=dict(SYSFS_PATH=str(self.folder / "sys")), **options)

    def attributes(self, *words):
        return [{key: int(value, 0) for key, value in re.findall(r" (\w+)=(\w+)", line)}
                for line in self.dry_run(*words).stdout.splitlines()]

    def pick(self, keys, *words):
        return [tuple(event[key] for key in keys.split()) for event in self.attributes(*words)]
