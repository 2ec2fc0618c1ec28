"""The lines of a file that start within a range of its bytes."""

import io
from typing import IO, Any

_CHUNK = 1 << 20


class LineRange(io.RawIOBase):
    """Ranges that cover a file give each of its lines once, and whole."""

    def __init__(self, file: IO[bytes], start: int, end: int) -> None:
        self._file, self._last = file, end - 1
        self._is_over = False
        if start:
            file.seek(start - 1)
            while file.tell() < end and (chunk := file.read(_CHUNK)):
                if (place := chunk.find(b"\n")) >= 0:
                    file.seek(file.tell() - len(chunk) + place + 1)
                    break
            self._is_over = file.tell() >= end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        position = self._file.tell()
        chunk = b"" if self._is_over else self._file.read(len(buffer))
        if (place := chunk.find(b"\n", max(self._last - position, 0))) >= 0:
            chunk, self._is_over = chunk[: place + 1], True
        buffer[: len(chunk)] = chunk
        return len(chunk)
