"""`keyed_rows.py` in C."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy

START_OF_ROW, END_OF_KEY, BETWEEN = b"\xff", b"\xfe", b"\xfd"

cdef enum:
    START = 0xFF
    END = 0xFE
    NEXT_CELL = 0xFD

# The CRC-32 of zlib. The second table takes the byte before, and so on, so that four go at once.
cdef uint32_t[4][256] REMAINDERS
for byte in range(256):
    remainder = byte
    for table in range(4):
        for _ in range(8):
            remainder = (remainder >> 1) ^ (0xEDB88320 if remainder & 1 else 0)
        REMAINDERS[table][byte] = remainder


cdef uint32_t crc32(const char* text, Py_ssize_t size) noexcept:
    cdef const unsigned char* at = <const unsigned char*>text
    cdef uint32_t crc = 0xFFFFFFFFU
    while size >= 4:
        crc = (
            REMAINDERS[3][(crc ^ at[0]) & 255]
            ^ REMAINDERS[2][((crc >> 8) ^ at[1]) & 255]
            ^ REMAINDERS[1][((crc >> 16) ^ at[2]) & 255]
            ^ REMAINDERS[0][(crc >> 24) ^ at[3]]
        )
        at += 4
        size -= 4
    while size:
        crc = REMAINDERS[0][(crc ^ at[0]) & 255] ^ (crc >> 8)
        at += 1
        size -= 1
    return ~crc


cdef inline const char* next_of(int mark, const char* at, const char* end) noexcept:
    cdef const char* found = <const char*>memchr(at, mark, end - at)
    return end if found == NULL else found


cdef Py_ssize_t count_rows(const char* at, const char* end) noexcept:
    cdef Py_ssize_t count = 0
    while at < end:
        count += <unsigned char>at[0] == START
        at += 1
    return count


cdef struct Row:
    const char* start
    Py_ssize_t size
    Py_ssize_t key_size
    uint32_t checksum
    bint repeats


@cython.final
cdef class Rows:
    """Where each row of a text lies."""

    cdef bytes text
    cdef Row* each
    cdef Py_ssize_t count

    def __cinit__(self, bytes text not None):
        cdef const char* end = PyBytes_AS_STRING(text) + len(text)
        cdef const char* at = next_of(START, PyBytes_AS_STRING(text), end)
        cdef const char* stop
        cdef Row* row
        self.text = text
        self.each = <Row*>zeroed(count_rows(at, end), sizeof(Row))
        while at < end:
            stop = next_of(START, at + 1, end)
            row = self.each + self.count
            row.start, row.size, row.key_size = at, stop - at, next_of(END, at + 1, stop) - at - 1
            row.checksum = crc32(at + 1, row.key_size)
            self.count += 1
            at = stop

    def __dealloc__(self):
        PyMem_Free(self.each)


cdef void* zeroed(Py_ssize_t count, size_t size) except NULL:
    cdef void* memory = PyMem_Calloc(count + 1, size)
    if memory == NULL:
        raise MemoryError
    return memory


cpdef unsigned int checksum(bytes key) except? 0:
    cdef Py_ssize_t size = len(key)
    return crc32(PyBytes_AS_STRING(key), size)


cpdef tuple bucketed(bytes rows, int shift, Py_ssize_t first, Py_ssize_t count, Py_ssize_t offset):
    if count < 0 or not 0 <= shift < 32:
        raise ValueError("there are no such buckets")
    cdef Rows found = Rows(rows)
    cdef uint64_t* ends = <uint64_t*>zeroed(count, sizeof(uint64_t))
    cdef Py_ssize_t number, bucket, size = 0
    cdef Row* row
    try:
        for number in range(found.count):
            bucket = <Py_ssize_t>(found.each[number].checksum >> shift) - first
            if not 0 <= bucket < count:
                raise IndexError("a row belongs in none of these buckets")
            ends[bucket] += found.each[number].size
        # Each bucket's end stands at its start, and moves on as the bucket is filled.
        for bucket in range(count):
            ends[bucket], size = size, size + ends[bucket]
        text = PyBytes_FromStringAndSize(NULL, size)
        for number in range(found.count):
            row = found.each + number
            bucket = <Py_ssize_t>(row.checksum >> shift) - first
            memcpy(PyBytes_AS_STRING(text) + ends[bucket], row.start, row.size)
            ends[bucket] += row.size
        for bucket in range(count):
            ends[bucket] += offset
        return text, PyBytes_FromStringAndSize(<char*>ends, count * sizeof(uint64_t))
    finally:
        PyMem_Free(ends)


cdef Py_ssize_t mark_repeats(Rows found) except -1:
    """Returns how many bytes those rows have."""
    cdef size_t slot, mask = 1
    cdef Py_ssize_t number, size = 0
    cdef Row* row
    cdef Row* other
    while mask < 2 * <size_t>found.count:
        mask = 2 * mask + 1
    cdef Row** seen = <Row**>zeroed(mask + 1, sizeof(Row*))
    for number in range(found.count):
        row = found.each + number
        slot = row.checksum & mask
        while seen[slot] != NULL and not have_one_key(seen[slot], row):
            slot = (slot + 1) & mask
        other, seen[slot] = seen[slot], row
        if other != NULL:
            size += row.size + (0 if other.repeats else other.size)
            row.repeats = other.repeats = True
    PyMem_Free(seen)
    return size


cdef inline bint have_one_key(Row* one, Row* other) noexcept:
    if one.checksum != other.checksum or one.key_size != other.key_size:
        return False
    return memcmp(one.start + 1, other.start + 1, one.key_size) == 0


cpdef tuple without_repeats(bytes rows):
    cdef Rows found = Rows(rows)
    cdef Py_ssize_t number, at = 0, repeated = mark_repeats(found)
    cdef Row* row
    cdef list repeats = []
    if not repeated:
        return rows, repeats
    alone = PyBytes_FromStringAndSize(NULL, len(rows) - repeated)
    for number in range(found.count):
        row = found.each + number
        if row.repeats:
            repeats.append(PyBytes_FromStringAndSize(row.start + 1, row.size - 1))
        else:
            memcpy(PyBytes_AS_STRING(alone) + at, row.start, row.size)
            at += row.size
    return alone[:at], repeats


cdef list cells_in(const char* at, const char* end):
    cdef list cells = []
    cdef const char* stop
    while True:
        stop = next_of(NEXT_CELL, at, end)
        cells.append(PyBytes_FromStringAndSize(at, stop - at))
        if stop == end:
            return cells
        at = stop + 1


cpdef list cells_of(bytes key, object rows, Py_ssize_t start, Py_ssize_t end):
    cdef Py_ssize_t size = len(key)
    cdef Py_buffer view
    cdef const char* at
    cdef const char* stop
    cdef const char* last
    PyObject_GetBuffer(rows, &view, PyBUF_SIMPLE)
    try:
        if not 0 <= start <= end <= view.len:
            raise IndexError("the stretch lies outside the rows")
        last = <const char*>view.buf + end
        at = next_of(START, <const char*>view.buf + start, last)
        while at < last:
            stop = next_of(START, at + 1, last)
            if stop - at >= size + 2 and <unsigned char>at[size + 1] == END:
                if memcmp(at + 1, PyBytes_AS_STRING(key), size) == 0:
                    return cells_in(at + size + 2, stop)
            at = stop
        return None
    finally:
        PyBuffer_Release(&view)
