"""`skimmer.py` in C. It makes no values: it checks a text, and copies stretches of it.

Each function returns where its part ends, or NULL at anything that is wrong or merely unusual. That
is no exception: the decoder then gets the whole text.

A `bytes` ends in a zero byte. No function accepts that byte, so each stops there.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, strncmp

from squashage.rdf.buffer cimport Buffer, is_plain

cdef enum:
    # All are well inside the decoder's limits.
    DEEPEST = 100
    MOST_DIGITS = 100
    MOST_IN_AN_EXPONENT = 4


cdef inline Cursor after_space(Cursor at) noexcept:
    while at[0] <= c" " and at[0] in b" \n\r\t":
        at += 1
    return at


cdef inline Cursor after_digits(Cursor at, Py_ssize_t most) noexcept:
    cdef Cursor start = at
    while c"0" <= at[0] <= c"9":
        at += 1
    return at if 0 < at - start <= most else NULL


cdef inline Cursor after_number(Cursor at) noexcept:
    at += at[0] == c"-"
    at = after_digits(at, 1 if at[0] == c"0" else MOST_DIGITS)
    if at != NULL and at[0] == c".":
        at = after_digits(at + 1, MOST_DIGITS)
    if at != NULL and at[0] in b"eE":
        at = after_digits(at + 1 + (at[1] in b"+-"), MOST_IN_AN_EXPONENT)
    return at


cdef inline Cursor after_word(Cursor at, const char* word, size_t size) noexcept:
    return at + size if strncmp(<const char*>at, word, size) == 0 else NULL


cdef inline bint is_code(Cursor at) noexcept:
    """Whether it is `\\u` and four hexadecimal digits."""
    cdef int digit
    if at[0] != c"\\" or at[1] != c"u":
        return False
    for digit in range(2, 6):
        if not (c"0" <= at[digit] <= c"9" or c"a" <= (at[digit] | 0x20) <= c"f"):
            return False
    return True


cdef Cursor after_escape(Cursor at) noexcept:
    if at[1] in b'"\\/bfnrt':
        return at + 2
    if not is_code(at):
        return NULL
    if at[2] not in b"dD" or at[3] <= c"7":
        return at + 6
    if at[3] in b"89abAB" and is_code(at + 6) and at[8] in b"dD" and at[9] in b"cdefCDEF":
        return at + 12
    return NULL


cdef inline Cursor after_string(Cursor start, Cursor end, bint takes_escapes) except? NULL:
    """From its opening quote. Raises if it is not UTF-8."""
    cdef Cursor at = start + 1
    cdef unsigned char bits = 0
    while True:
        while end - at >= 8 and is_plain(at):
            at += 8
        while at[0] >= c" " and at[0] != c'"' and at[0] != c"\\":
            bits |= at[0]
            at += 1
        if at[0] == c'"':
            break
        at = after_escape(at) if at[0] == c"\\" and takes_escapes else NULL
        if at == NULL:
            return NULL
    if bits & 0x80:
        PyUnicode_DecodeUTF8(<char*>start, at - start, NULL)
    return at + 1


cdef inline uint64_t bit_of(Key key) noexcept:
    """One of 64 bits. Most keys can be told apart by it, with no comparing."""
    cdef Py_ssize_t ends = key.start[0] + 3 * key.start[key.size - 1] if key.size else 0
    return <uint64_t>1 << ((7 * key.size + ends) & 63)


cdef inline bint are_equal(Key one, Key other) noexcept:
    return one.size == other.size and memcmp(one.start, other.start, one.size) == 0


cdef inline Key key_of(bytes name) noexcept:
    cdef Key key
    key.start, key.size = <Cursor>PyBytes_AS_STRING(name), PyBytes_GET_SIZE(name)
    return key


cdef class Skimmer:
    def __cinit__(self, keys):
        self._wanted = [str.encode(key, "utf-8", "surrogatepass") for key in keys]
        self._out = Buffer()
        for name in self._wanted:
            self._wanted_bits |= bit_of(key_of(name))

    cpdef bytes skim(self, bytes text):
        cdef Cursor at
        cdef Py_ssize_t size = len(text)
        self._text, self._start = text, <Cursor>PyBytes_AS_STRING(text)
        self._end, self._copied, self._count = self._start + size, 0, 0
        self._out.clear()
        try:
            at = self._value(after_space(self._start), 0, True)
        except UnicodeDecodeError:
            at = NULL
        self._text = None
        if at == NULL or after_space(at) != self._end or not self._copied:
            return text
        self._out.add_part(text, self._copied, size)
        return self._out.content()

    cdef Cursor _value(self, Cursor at, int depth, bint is_a_record) except? NULL:
        if at[0] == c'"':
            return after_string(at, self._end, True)
        if at[0] == c"{" and depth < DEEPEST:
            return self._object(after_space(at + 1), depth, is_a_record)
        if at[0] == c"t":
            return after_word(at, b"true", 4)
        if at[0] == c"f":
            return after_word(at, b"false", 5)
        if at[0] == c"n":
            return after_word(at, b"null", 4)
        if at[0] != c"[" or depth >= DEEPEST:
            return after_number(at)
        at = after_space(at + 1)
        if at[0] == c"]":
            return at + 1
        while True:
            at = self._value(at, depth + 1, depth == 0)
            if at == NULL:
                return NULL
            at = after_space(at)
            if at[0] != c",":
                return at + 1 if at[0] == c"]" else NULL
            at = after_space(at + 1)

    cdef Cursor _object(self, Cursor at, int depth, bint is_a_record) except? NULL:
        cdef int earlier, first = self._count
        cdef uint64_t seen = 0
        cdef Key key
        # Where the member starts, with the comma before it.
        cdef Cursor member = at
        cdef bint has_members = False
        if at[0] == c"}":
            return at + 1
        while True:
            if at[0] != c'"' or self._count == MOST_OPEN_KEYS:
                return NULL
            key.start = at + 1
            # With escapes, one key would have several spellings.
            at = after_string(at, self._end, False)
            if at == NULL:
                return NULL
            key.size = at - 1 - key.start
            if seen & bit_of(key):
                for earlier in range(first, self._count):
                    if are_equal(key, self._open[earlier]):
                        return NULL
            seen |= bit_of(key)
            self._open[self._count] = key
            self._count += 1
            at = after_space(at)
            at = self._value(after_space(at + 1), depth + 1, False) if at[0] == c":" else NULL
            if at == NULL:
                return NULL
            if is_a_record and not self._is_wanted(key):
                self._leave_out(member, at)
            elif is_a_record and not has_members:
                self._leave_out(member, key.start - 1)
                has_members = True
            member = at
            at = after_space(at)
            if at[0] != c",":
                self._count = first
                return at + 1 if at[0] == c"}" else NULL
            at = after_space(at + 1)

    cdef bint _is_wanted(self, Key key) noexcept:
        if self._wanted_bits & bit_of(key):
            for name in self._wanted:
                if are_equal(key, key_of(<bytes>name)):
                    return True
        return False

    cdef int _leave_out(self, Cursor start, Cursor end) except -1:
        if start - self._start > self._copied:
            self._out.add_part(self._text, self._copied, start - self._start)
        self._copied = end - self._start
        return 0
