"""`buffer.py` in C."""

from cpython.buffer cimport PyBUF_READ
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.slice cimport PySlice_AdjustIndices
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.string cimport memcpy

from io import BufferedWriter

IS_COMPILED = True

cdef enum:
    FIRST_ROOM = 4096
    # The text is taken this much at a time, so that room for the worst case stays small.
    STRETCH = 4096
    LONGEST_ESCAPE = 6
    LONGEST_INTEGER = 20
    WRITTEN_AT_ONCE = 1 << 18

cdef const char* HEX = b"0123456789abcdef"
# For each byte: 0 if it stays, else the letter after its backslash. These may start a line break.
cdef char MAY_BREAK = c"?"
cdef char[256] ESCAPES = [0] * 256
for code in range(32):
    ESCAPES[code] = c"u"
for code, letter in zip(b'"\\\b\f\n\r\t', b'"\\bfnrt'):
    ESCAPES[code] = letter
ESCAPES[0xC2] = ESCAPES[0xE2] = MAY_BREAK


cdef inline char* put_name(char* out, bytes name, Py_ssize_t size) noexcept:
    """Needs room for `size` and two brackets. Returns where it ended."""
    cdef const char* source = PyBytes_AS_STRING(name)
    if source[0] == c"_":
        memcpy(out, source, size)
        return out + size
    out[0], out[size + 1] = c"<", c">"
    memcpy(out + 1, source, size)
    return out + size + 2


cdef inline char* room_for(Buffer buffer, Py_ssize_t more) except NULL:
    """Where to write that many bytes."""
    return buffer._start + buffer._size if more < buffer._room - buffer._size else buffer._grow(more)


cdef class Buffer:
    def __dealloc__(self):
        PyMem_Free(self._start)

    cdef char* _grow(self, Py_ssize_t more) except NULL:
        cdef Py_ssize_t room = self._size + self._size // 4 + more + FIRST_ROOM
        cdef char* start = <char*>PyMem_Realloc(self._start, room)
        if start == NULL:
            raise MemoryError
        self._start, self._room = start, room
        return start + self._size

    cpdef int add(self, bytes content) except -1:
        cdef Py_ssize_t size = len(content)
        memcpy(room_for(self, size), PyBytes_AS_STRING(content), size)
        self._size += size
        return 0

    cpdef int add_part(self, bytes content, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Py_ssize_t size = PySlice_AdjustIndices(len(content), &start, &end, 1)
        memcpy(room_for(self, size), PyBytes_AS_STRING(content) + start, size)
        self._size += size
        return 0

    cpdef int add_name(self, bytes name) except -1:
        cdef Py_ssize_t size = len(name)
        cdef char* end = put_name(room_for(self, size + 2), name, size)
        self._size = end - self._start
        return 0

    cdef int add_start(self, bytes subject, bytes predicate) except -1:
        """A line of N-Quads, up to its object."""
        cdef Py_ssize_t first = len(subject), second = len(predicate)
        cdef char* out = put_name(room_for(self, first + second + 6), subject, first)
        out[0], out[1] = c" ", c"<"
        memcpy(out + 2, PyBytes_AS_STRING(predicate), second)
        out[second + 2], out[second + 3] = c">", c" "
        self._size = out + second + 4 - self._start
        return 0

    cdef int _add_text(self, str text, bint escapes) except -1:
        cdef Py_ssize_t size, stop, at = 0
        cdef const unsigned char* source = <const unsigned char*>PyUnicode_AsUTF8AndSize(text, &size)
        cdef char* out
        cdef char escape
        cdef unsigned char byte
        while at < size:
            stop = min(size, at + STRETCH)
            out = room_for(self, (stop - at) * LONGEST_ESCAPE)
            while at < stop:
                if at + 8 <= stop and is_plain(source + at):
                    memcpy(out, source + at, 8)
                    out, at = out + 8, at + 8
                    continue
                byte = source[at]
                escape = ESCAPES[byte]
                at += 1
                # The text is valid UTF-8, so the rest of a character follows its first byte.
                if escape == 0 or (escape != MAY_BREAK and not escapes):
                    out[0] = byte
                    out += 1
                elif byte == 0xC2 and source[at] == 0x85:
                    memcpy(out, b"\\u0085", 6)
                    out, at = out + 6, at + 1
                elif byte == 0xE2 and source[at] == 0x80 and source[at + 1] in (0xA8, 0xA9):
                    memcpy(out, b"\\u2028", 6)
                    out[5] += source[at + 1] - 0xA8
                    out, at = out + 6, at + 2
                elif escape == MAY_BREAK:
                    out[0] = byte
                    out += 1
                elif escape == c"u":
                    memcpy(out, b"\\u00", 4)
                    out[4], out[5] = HEX[byte >> 4], HEX[byte & 15]
                    out += 6
                else:
                    out[0], out[1] = c"\\", escape
                    out += 2
            self._size = out - self._start
        return 0

    cpdef int add_string(self, str text) except -1:
        room_for(self, 1)[0] = c'"'
        self._size += 1
        self._add_text(text, True)
        room_for(self, 1)[0] = c'"'
        self._size += 1
        return 0

    cpdef int add_quoted(self, str quoted) except -1:
        return self._add_text(quoted, False)

    cpdef int add_integer(self, object number) except -1:
        cdef int overflow
        cdef long long value = PyLong_AsLongLongAndOverflow(number, &overflow)
        if overflow or value < 0:
            return self.add(b"%d" % number)
        cdef char[LONGEST_INTEGER] digits
        cdef Py_ssize_t count = 0
        while value or not count:
            count += 1
            digits[LONGEST_INTEGER - count] = c"0" + value % 10
            value //= 10
        memcpy(room_for(self, count), &digits[LONGEST_INTEGER - count], count)
        self._size += count
        return 0

    cpdef Py_ssize_t size(self) noexcept:
        return self._size

    cpdef bint is_empty(self) noexcept:
        return self._size == 0

    cpdef bytes content(self):
        return PyBytes_FromStringAndSize(self._start, self._size)

    cpdef write_to(self, object file):
        cdef Py_ssize_t size, at = 0
        if type(file) is BufferedWriter and self._size:
            file.write(PyMemoryView_FromMemory(self._start, self._size, PyBUF_READ))
            return
        # In copies: a view could outlive the memory, if another kind of file kept it.
        while at < self._size:
            size = min(WRITTEN_AT_ONCE, self._size - at)
            file.write(PyBytes_FromStringAndSize(self._start + at, size))
            at += size

    cpdef clear(self):
        self._size = 0
