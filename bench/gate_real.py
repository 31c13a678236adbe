"""`compare` on real programs: with a change that slows each, and linked in another order."""
import pathlib
import subprocess
import tempfile

from measure import BENCH, COMPILING, PROFCONV, print_row, print_titles, run

ROOT = BENCH.parent


def link_both_ways(program, objects, libraries):
    for path, order in (program, sorted(objects)), (f"{program}-relinked", sorted(objects)[::-1]):
        run("gcc", *order, *libraries, "-o", path)


def with_static_library(scratch, name, library):
    folder = scratch / f"{name}-objects"
    folder.mkdir()
    run("ar", "x", run("gcc", f"-print-file-name={library}").stdout.strip(), cwd=folder)
    run("gcc", "-O2", "-g", "-c", BENCH / f"gate_{name}.c", cwd=folder)
    link_both_ways(scratch / name, list(folder.glob("*.o")), ["-lm"])
    return scratch / name


def profconv_at(scratch, level):
    run("make", "-C", ROOT, "-j2", f"BUILD={scratch / level}", f"CFLAGS=-{level} -g")
    libraries = run("make", "-sC", ROOT, "--eval=libraries:; @echo $(LIBRARIES)", "libraries").stdout.split()
    link_both_ways(scratch / f"profconv-{level}", list((scratch / level).rglob("*.o")), libraries)
    return scratch / f"profconv-{level}"


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = pathlib.Path(name)
        sqlite, zlib = with_static_library(scratch, "sqlite", "libsqlite3.a"), with_static_library(scratch, "zlib", "libz.a")
        fast, slow = profconv_at(scratch, "O2"), profconv_at(scratch, "O1")
        binary = run("g++", "-print-prog-name=cc1plus").stdout.strip()
        run(PROFCONV, "record", "-F", "8000", "-o", scratch / "in.data", *COMPILING)
        report = f"-q -j1 {scratch}/in.data"
        print_titles("Program", "Change", "Status", "Verdict")
        for program, change, base, new in [
                ("SQLite", "an index dropped", sqlite, f"{sqlite} 'drop index by_day'"),
                ("SQLite", "link order", sqlite, f"{sqlite}-relinked"),
                ("zlib", "level 5 to 6", f"{zlib} 5 {binary}", f"{zlib} 6 {binary}"),
                ("zlib", "link order", f"{zlib} 5 {binary}", f"{zlib}-relinked 5 {binary}"),
                ("profconv", "`-O2` to `-O1`", f"{fast} {report}", f"{slow} {report}"),
                ("profconv", "link order", f"{fast} {report}", f"{fast}-relinked {report}")]:
            done = subprocess.run([PROFCONV, "compare", "-q", "--fail-above=2", base, new], capture_output=True, text=True)
            print_row(program, change, done.returncode, done.stdout.splitlines()[0])


main()
