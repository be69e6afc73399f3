"""The two errors. Each says where: a field path, and an offset or a line and column.

The code that finds a fault knows only the reason. Each enclosing level adds its own step to the
path as the error passes through it, so that good input pays nothing for paths.

The errors, and what `wire` calls, also run on MicroPython. It has no `__future__` or `bit_length`.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

__all__ = ["DecodeError", "EncodeError"]

TOO_DEEP_FOR_STACK = "nested too deeply for Python's stack"

_LONGEST_QUOTE = 60
_LONGEST_PATH = 240


class _PathError(ValueError):
    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.path = path

    def prepend(self, step: str) -> None:
        """Put a field name or a `[subscript]` in front of the path."""
        dot = "." if step and self.path and self.path[0] != "[" else ""
        self.path = step + dot + self.path

    def _short_path(self) -> str:
        if len(self.path) <= _LONGEST_PATH:
            return self.path
        return f"{self.path[: _LONGEST_PATH // 3]}...{self.path[-_LONGEST_PATH // 3 :]}"

    def __str__(self) -> str:
        return f"{self._short_path()}: {self.reason}" if self.path else self.reason


class EncodeError(_PathError):
    """A message holds a value that cannot be written. `path` reads like `job[1].tasks`."""


class DecodeError(_PathError):
    """Input cannot be read.

    `path` reads like `job[1].tasks`. For bytes, `offset` is where the field that could not be read
    starts; for text, `line` and `column` count from 1. What does not apply is None.
    """

    file = ""  # The file that it is in, which its `context` then starts with.
    header_size = 0  # If the message starts behind a header, how many bytes to skip.

    def __init__(
        self,
        reason: str,
        path: str = "",
        *,
        offset: int | None = None,
        line: int | None = None,
        column: int | None = None,
        subject: str = "",
        code: str = "",
    ) -> None:
        super().__init__(reason, path)
        self.offset = offset
        self.line = line
        self.column = column
        self.subject = subject  # What failed inside `path`, if the schema has no name for it.
        self.code = code  # For a program to tell errors apart by, such as "cut".
        self.context = ""  # Which of several messages it was.
        self.hint = ""  # The likely cause, or what to do.

    def __str__(self) -> str:
        if self.offset is not None:
            subject = " in ".join(filter(None, (self.subject, self._short_path()))) or "the value"
            text = f"{subject} at offset {self.offset} {self.reason}"
        elif self.line is not None:
            text = f"line {self.line}, column {self.column}: {super().__str__()}"
        else:
            text = super().__str__()
        text = f"{self.context}: {text}" if self.context else text
        return f"{text}; {self.hint}" if self.hint else text


class Notice:
    """Something that the caller should know, and that is no error. `header_size` is as there."""

    def __init__(self, text: str, code: str = "note", header_size: int = 0) -> None:
        self.text, self.code, self.header_size = text, code, header_size

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Notice({self.text!r})"


class UnknownNameError(ValueError):
    """No one thing has the name that was asked for. `candidates` are those that may be meant."""

    def __init__(self, reason: str, candidates: "Iterable[str]" = ()) -> None:
        super().__init__(reason)
        self.candidates = list(candidates)


class in_file:
    """A `with` block whose DecodeError says that it is in the file at `path`, if there is one."""

    def __init__(self, path: "str | None") -> None:
        self._path = path

    def __enter__(self) -> "in_file":
        return self

    def __exit__(self, cls: object, error: object, traceback: object) -> None:
        if isinstance(error, DecodeError):
            self.named(error)

    def named(self, error: DecodeError) -> DecodeError:
        """`error`, with the file in front of its context, unless it names one already."""
        if self._path and not error.file:
            error.file = self._path
            error.context = ": ".join(filter(None, (self._path, error.context)))
        return error


def error_in_text(reason: str, text: str, position: int) -> DecodeError:
    """An error that gives the line and column of `position` in `text`."""
    line = text.count("\n", 0, position) + 1
    return DecodeError(reason, line=line, column=position - text.rfind("\n", 0, position))


def quote(value: object) -> str:
    """A value as an error may show it: short, and with no control character."""
    if isinstance(value, (str, bytes)):
        return repr(value[:_LONGEST_QUOTE]) + "..." * (len(value) > _LONGEST_QUOTE)
    if isinstance(value, int) and abs(value) >> 128:
        return f"a number of {len(bin(abs(value))) - 2} bits"
    if value is None or isinstance(value, (int, float)):
        return repr(value)
    return f"a value of type {type(value).__name__}"


def same_name_hint(wanted: type, value: object) -> str:
    """A clause for a value whose class has the name of the one that was wanted, or nothing."""
    if type(value).__name__ != wanted.__name__:
        return ""
    return (
        f", which is from {type(value).__module__} and is another class of that name; "
        "declare or load the two .proto files together"
    )


def nearest(name: str, names: "Iterable[str]") -> list[str]:
    """Those of `names` that `name` could be a slip of the hand for, best first."""
    from difflib import SequenceMatcher

    folded = _folded(name[:_LONGEST_PATH])
    matcher, size = SequenceMatcher(b=folded, autojunk=False), len(folded)
    # Two long names that share a package or a scope are no nearer for it.
    slips = 1 if len(name.replace("/", ".").rpartition(".")[2]) < 8 else 2
    found = []
    for each in dict.fromkeys(names):
        other = _folded(each)
        if abs(len(other) - size) <= slips and len(set(other) ^ set(folded)) <= 2 * slips:
            matcher.set_seq1(other)
            shared = sum(block.size for block in matcher.get_matching_blocks())
            if (missed := max(size, len(other)) - shared) <= min(slips, shared):
                found.append((missed, each))
    return [each for _, each in sorted(found, key=lambda pair: pair[0])]


def _folded(name: str) -> str:
    return name.lower().replace("_", "")


def suggest(name: str, names: "Iterable[str]") -> str:
    """A clause that offers the nearest of `names`, or nothing if none is near."""
    near = nearest(name, names)
    return f"; did you mean {near[0]!r}?" if near else ""


def count(number: int, noun: str) -> str:
    """`1 byte`, `2 bytes`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some_of(items: "Iterable[str]", most: int = 6) -> str:
    """`a, b, and 3 more`."""
    items = list(items)
    return ", ".join(items[:most]) + (f", and {len(items) - most} more" if items[most:] else "")


def printable(text: str) -> str:
    """`text` with each character that a terminal might act on written as an escape."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
