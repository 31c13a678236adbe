"""A tiny x86-64 shared object with nothing but named functions, the same on every machine."""
import hashlib
import struct

TEXT = 0x1000
FUNCTION_SIZE = 0x100


def encode(text):
    return text.encode() if isinstance(text, str) else text


def build_id(names):
    return hashlib.sha1(b"\0".join(map(encode, names))).digest()


def elf_file(names):
    """Function i is at file offset TEXT + i * FUNCTION_SIZE, which is also its address."""
    note = struct.pack("<III4s", 4, 20, 3, b"GNU") + build_id(names)
    strings, symbols = b"\0", bytes(24)
    for i, name in enumerate(names):
        symbols += struct.pack("<IBBHQQ", len(strings), 0x12, 0, 2, TEXT + i * FUNCTION_SIZE, FUNCTION_SIZE)
        strings += encode(name) + b"\0"
    code = b"\xff\xd0".rjust(0x10, b"\x90").ljust(FUNCTION_SIZE, b"\x90") * len(names)  # a computed call ends at 0x10
    titles = b"\0.note.gnu.build-id\0.text\0.symtab\0.strtab\0.shstrtab\0"
    note_at = 64 + 2 * 56
    body = (bytes(note_at) + note).ljust(TEXT, b"\0") + code
    sections = [(b".note", 7, 2, note_at, len(note), 0, 0, 4, 0), (b".text", 1, 6, TEXT, len(code), 0, 0, 16, 0)]
    for title, kind, content, link, size in ((b".symtab", 2, symbols, 4, 24), (b".strtab", 3, strings, 0, 0),
                                             (b".shstrtab", 3, titles, 0, 0)):
        sections.append((title, kind, 0, len(body), len(content), link, int(kind == 2), 8, size))
        body += content + bytes(-len(content) % 8)
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 3, 62, 1, TEXT, 64, len(body), 0, 64, 56, 2, 64, 6, 5)
    header += struct.pack("<IIQQQQQQ", 1, 5, 0, 0, 0, TEXT + len(code), TEXT + len(code), 0x1000)
    header += struct.pack("<IIQQQQQQ", 4, 4, note_at, note_at, note_at, len(note), len(note), 4)
    table = bytes(64) + b"".join(
        struct.pack("<IIQQQQIIQQ", titles.index(title), kind, flags, at if flags else 0, at, *rest)
        for title, kind, flags, at, *rest in sections)
    return header + body[note_at:] + table
