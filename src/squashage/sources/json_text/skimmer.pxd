cimport cython
from libc.stdint cimport uint64_t

from squashage.rdf.buffer cimport Buffer

ctypedef const unsigned char* Cursor

cdef enum:
    MOST_OPEN_KEYS = 512

cdef struct Key:
    Cursor start
    Py_ssize_t size

@cython.final
cdef class Skimmer:
    cdef list _wanted
    cdef uint64_t _wanted_bits
    cdef bytes _text
    cdef Cursor _start
    cdef Cursor _end
    cdef Buffer _out
    cdef Py_ssize_t _copied
    cdef Key _open[MOST_OPEN_KEYS]
    cdef int _count
    cpdef bytes skim(self, bytes text)
    cdef Cursor _value(self, Cursor at, int depth, bint is_a_record) except? NULL
    cdef Cursor _object(self, Cursor at, int depth, bint is_a_record) except? NULL
    cdef bint _is_wanted(self, Key key) noexcept
    cdef int _leave_out(self, Cursor start, Cursor end) except -1
