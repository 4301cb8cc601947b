"""`node.py` in C. Predicates and objects take turns in one array, at first the node's own."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.string cimport memcpy

from squashage.rdf.buffer cimport Buffer

cdef bytes AS_INTEGER = b'"^^<http://www.w3.org/2001/XMLSchema#integer>'


# A term holds no node, so there are no cycles to collect.
@cython.freelist(256)
@cython.no_gc
cdef class Node:
    def __cinit__(self):
        self.subject, self._terms, self._room = b"", self._own, OWN_ROOM

    def __init__(self, bytes subject not None):
        self.subject = subject

    def __dealloc__(self):
        while self._count:
            self._count -= 1
            Py_XDECREF(self._terms[self._count])
        if self._terms != &self._own[0]:
            PyMem_Free(self._terms)

    cdef int _grow(self) except -1:
        cdef PyObject** terms = <PyObject**>PyMem_Malloc(2 * self._room * sizeof(PyObject*))
        if terms == NULL:
            raise MemoryError
        memcpy(terms, self._terms, self._count * sizeof(PyObject*))
        if self._terms != &self._own[0]:
            PyMem_Free(self._terms)
        self._terms, self._room = terms, 2 * self._room
        return 0

    cpdef int add(self, bytes predicate, object term) except -1:
        if self._count == self._room:
            self._grow()
        Py_INCREF(predicate)
        Py_INCREF(term)
        self._terms[self._count] = <PyObject*>predicate
        self._terms[self._count + 1] = <PyObject*>term
        self._count += 2
        return 0

    cpdef int add_all(self, object pairs) except -1:
        for predicate, term in pairs:
            self.add(predicate, term)
        return 0

    cpdef Py_ssize_t size(self) noexcept:
        return self._count // 2

    cpdef list pairs(self, Py_ssize_t start=0):
        cdef list pairs = []
        cdef Py_ssize_t at = 2 * max(0, min(start, self.size()))
        while at < self._count:
            pairs.append((<object>self._terms[at], <object>self._terms[at + 1]))
            at += 2
        return pairs

    cpdef int clear(self) except -1:
        while self._count:
            self._count -= 1
            Py_XDECREF(self._terms[self._count])
        return 0

    cpdef int write_lines(self, Buffer out, bytes end) except -1:
        if out is None:
            raise TypeError("there is no buffer")
        cdef Py_ssize_t at = 0
        while at < self._count:
            out.add_start(self.subject, <bytes>self._terms[at])
            write_term(out, <object>self._terms[at + 1])
            out.add(end)
            at += 2
        return 0


cdef inline int write_term(Buffer out, object term) except -1:
    cdef bytes ending
    if type(term) is str:
        return out.add_string(<str>term)
    if type(term) is bytes:
        return out.add_name(<bytes>term)
    if type(term) is int:
        out.add(b'"')
        out.add_integer(term)
        return out.add(AS_INTEGER)
    quoted, ending = term
    out.add_quoted(quoted)
    if not ending or ending.startswith(b"@"):
        return out.add(ending)
    out.add(b"^^")
    return out.add_name(ending)


cpdef Node new_node(bytes subject):
    cdef Node node = Node.__new__(Node)
    node.subject = subject
    return node
