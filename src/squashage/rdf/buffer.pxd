cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

cdef inline bint is_plain(const unsigned char* source) noexcept:
    """Whether eight bytes are all ASCII, and none is a control code, a quote or a backslash."""
    cdef uint64_t word, ones = 0x0101010101010101ULL
    memcpy(&word, source, 8)
    # A byte that is taken below zero gets its high bit.
    cdef uint64_t low = (word - 0x20 * ones) | ((word ^ 0x22 * ones) - ones) | ((word ^ 0x5C * ones) - ones)
    return ((word | low) & 0x80 * ones) == 0

@cython.final
cdef class Buffer:
    cdef char* _start
    cdef Py_ssize_t _size
    cdef Py_ssize_t _room
    cdef char* _grow(self, Py_ssize_t more) except NULL
    cdef int _add_text(self, str text, bint escapes) except -1
    cpdef int add(self, bytes content) except -1
    cpdef int add_part(self, bytes content, Py_ssize_t start, Py_ssize_t end) except -1
    cpdef int add_name(self, bytes name) except -1
    cdef int add_start(self, bytes subject, bytes predicate) except -1
    cpdef int add_string(self, str text) except -1
    cpdef int add_quoted(self, str quoted) except -1
    cpdef int add_integer(self, object number) except -1
    cpdef Py_ssize_t size(self) noexcept
    cpdef bint is_empty(self) noexcept
    cpdef bytes content(self)
    cpdef write_to(self, object file)
    cpdef clear(self)
