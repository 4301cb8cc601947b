cimport cython
from cpython.object cimport PyObject

from squashage.rdf.buffer cimport Buffer

cdef enum:
    OWN_ROOM = 20

@cython.final
cdef class Node:
    cdef readonly bytes subject
    cdef PyObject** _terms
    cdef Py_ssize_t _count
    cdef Py_ssize_t _room
    cdef PyObject* _own[OWN_ROOM]
    cdef int _grow(self) except -1
    cpdef int add(self, bytes predicate, object term) except -1
    cpdef int add_all(self, object pairs) except -1
    cpdef Py_ssize_t size(self) noexcept
    cpdef list pairs(self, Py_ssize_t start=*)
    cpdef int clear(self) except -1
    cpdef int write_lines(self, Buffer out, bytes end) except -1

cpdef Node new_node(bytes subject)
