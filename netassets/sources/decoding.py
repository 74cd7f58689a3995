"""A stream of bytes as text, whichever encoding it was saved in."""

import io
from typing import IO, Any

# Without a byte-order mark, the first of these in which the bytes are valid. All bytes are valid in the last.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
BLOCK_BYTES = 1 << 18


class Text(io.TextIOWrapper):
    """With every kind of line end read as a newline."""

    def __init__(self, stream: IO[bytes]) -> None:
        recoded = _AsUtf8(stream)
        buffered = io.BufferedReader(recoded, BLOCK_BYTES)
        self.head = buffered.peek()
        self.encodings = recoded.encodings  # in which what has been read so far was saved
        super().__init__(buffered, "utf-8")


class _AsUtf8(io.RawIOBase):
    """`stream` in UTF-8. A file may be larger than memory, so each block is decoded by itself."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._mark, self._decoded = stream, b"", io.BytesIO()
        self.encodings: set[str] = set()

    def readinto(self, buffer: Any) -> int:
        from bs4 import UnicodeDammit

        if count := self._decoded.readinto(buffer):
            return count
        if not (block := self._next_block()):
            return 0
        block = self._mark + block
        decoded = UnicodeDammit(block, user_encodings=ENCODINGS)
        self._mark = block[: len(block) - len(decoded.markup)]  # the byte-order mark, which it strips
        self.encodings.add(str(decoded.original_encoding))
        self._decoded = io.BytesIO((decoded.unicode_markup or "").encode())
        return self._decoded.readinto(buffer)

    def _next_block(self) -> bytes:
        """Whole characters. In all these encodings, two ASCII bytes before a multiple of 4 end one."""
        parts = [self._stream.read(BLOCK_BYTES)]
        while not parts[-1][-2:].isascii():
            parts.append(self._stream.read(256))
        return b"".join(parts)

    def readable(self) -> bool:
        return True
