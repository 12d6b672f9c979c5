"""From a text file's bytes to its characters."""

import codecs
import re

from charset_normalizer import from_bytes

from ludometer.errors import InputError

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WESTERN = "cp1252"
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1258), 874, 932, 936, 949, 950)]
_SAMPLE_BYTES = 200_000
_ACCENTED_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*")
# Read as Western, other alphabets come out as runs of accents, or as symbols inside words.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\W\d][ƒ†‡ˆ‰¢-©«-³µ¶¸-¿×÷]+[^\W\d]|[¢-©¬-³µ¶¸-¿][À-ÿ]")  # noqa: RUF001
_SAVE_AS = 'Save it as "CSV UTF-8" or xlsx'


def decode(data: bytes, encoding: str | None, name: str) -> tuple[str, list[str]]:
    """The text, and a note if its encoding had to be guessed."""
    chosen = encoding or _unicode_encoding(data)
    notes = []
    if chosen is None:
        chosen = _code_page(data[:_SAMPLE_BYTES])
        notes.append(
            f"The file is not in UTF-8, so it was read as {chosen}. If names look wrong, save it "
            'as "CSV UTF-8" or name its encoding with --encoding.'
        )
    try:
        return data.decode(chosen).removeprefix("\ufeff"), notes
    except LookupError:
        raise InputError(
            f"unknown encoding {chosen!r}. Try utf-8, utf-16, or a Windows one such as cp1252."
        ) from None
    except UnicodeError:
        raise InputError(
            f"{name} is not a table in {chosen} text. {_SAVE_AS}, or name its encoding with "
            "--encoding."
        ) from None


def _unicode_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero byte beside each plain letter.
    start = data[:1000]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count(0) > len(high_bytes) / 3:
            return encoding
    text = data.decode("utf-8", errors="ignore")
    # A file that is partly UTF-8 would split its players in two under any code page.
    return "utf-8" if len(text) == len(data) or _is_mostly_utf8(data, text) else None


def _is_mostly_utf8(data: bytes, readable: str) -> bool:
    sound_bytes = len(readable.encode())
    accented_bytes = sound_bytes - len(readable.encode("ascii", errors="ignore"))
    return accented_bytes > 2 * (len(data) - sound_bytes)


def _code_page(sample: bytes) -> str:
    """Detection needs prose, and a log has only a few names, so Western is the first guess."""
    words = b" ".join(dict.fromkeys(_ACCENTED_WORD.findall(sample)))
    western = words.decode(_WESTERN, errors="replace")
    if "\ufffd" not in western and not _NOT_WESTERN.search(western):
        return _WESTERN
    best = from_bytes(words, cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else _WESTERN
