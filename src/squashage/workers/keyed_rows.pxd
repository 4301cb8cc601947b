cpdef unsigned int checksum(bytes key) except? 0
cpdef tuple bucketed(bytes rows, int shift, Py_ssize_t first, Py_ssize_t count, Py_ssize_t offset)
cpdef tuple without_repeats(bytes rows)
cpdef list cells_of(bytes key, object rows, Py_ssize_t start, Py_ssize_t end)
