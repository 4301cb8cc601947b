"""Cython's declarations (a .pxd file) for a module, worked out from its type annotations.

So the source stays plain Python, and says each thing once. docs/architecture.md has the rules.
"""

import ast
from collections.abc import Iterator, Mapping

_BUILT_IN = {name: name for name in ("str", "bytes", "list", "dict", "tuple", "set")}
_ALIASES = {"Pair": "tuple", "Steps": "tuple"}
_NUMBERS = {"bool": "bint", "Size": "Py_ssize_t"}
_CLOSURES = (ast.Lambda, ast.GeneratorExp, ast.Yield, ast.YieldFrom, ast.FunctionDef)


class Declarations:
    """Of all the compiled modules, since they use each other's classes and functions."""

    def __init__(self, modules: Mapping[str, ast.Module]) -> None:
        self._modules = modules
        self._classes: dict[str, ast.ClassDef] = {}
        for module in modules.values():
            for node in module.body:
                if isinstance(node, ast.ClassDef) and self._is_plain_class(node):
                    self._classes[node.name] = node
        self._bases = {ast.unparse(b) for node in self._classes.values() for b in node.bases}

    def _is_plain_class(self, node: ast.ClassDef) -> bool:
        has_other_bases = any(ast.unparse(base) not in self._classes for base in node.bases)
        return not node.decorator_list and not has_other_bases

    def _is_in_c(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.FunctionDef):
            return _can_be_in_c(node)
        return isinstance(node, ast.ClassDef) and self._classes.get(node.name) is node

    def _imports_in_c(self, node: ast.stmt, module: str) -> list[str]:
        if not isinstance(node, ast.ImportFrom) or node.module not in self._modules:
            return []
        offered = [one.name for one in self._modules[node.module].body if self._is_in_c(one)]
        names = [alias.name for alias in node.names if alias.name in offered]
        # A function that is passed on as a value has to be Python's.
        return [one for one in names if one in self._classes or self._is_only_called(one, module)]

    def source(self, module: str, text: str) -> str:
        """The module without the imports that its declarations take over, line for line."""
        lines = text.split("\n")
        for node in self._modules[module].body:
            if in_c := self._imports_in_c(node, module):
                rest = [ast.unparse(alias) for alias in node.names if alias.name not in in_c]
                kept = f"from {node.module} import {', '.join(rest)}" if rest else ""
                blank = [""] * (node.end_lineno - node.lineno)
                lines[node.lineno - 1 : node.end_lineno] = [kept, *blank]
        return "\n".join(lines)

    def of(self, module: str) -> str:
        lines = ["cimport cython"]
        body = self._modules[module].body
        self._visible = {node.name for node in body if self._is_in_c(node)}
        for node in body:
            if in_c := self._imports_in_c(node, module):
                self._visible.update(in_c)
                lines.append(f"from {node.module} cimport {', '.join(in_c)}")
        for node in body:
            if isinstance(node, ast.AnnAssign) and self._is_a_number_in_c(node):
                lines.append(f"cdef Py_ssize_t {ast.unparse(node.target)}")
        for node in filter(self._is_in_c, body):
            if isinstance(node, ast.ClassDef):
                lines += self._class(node, module)
            else:
                lines += self._function(node, module)
        return "\n".join(lines) + "\n"

    def _is_a_number_in_c(self, constant: ast.AnnAssign) -> bool:
        """Python cannot reach such a one, so it must be private."""
        is_private = ast.unparse(constant.target).startswith("_")
        return is_private and ast.unparse(constant.annotation) == "Size"

    def _class(self, node: ast.ClassDef, module: str) -> Iterator[str]:
        if node.name not in self._bases and not node.bases:
            yield "@cython.final"
        bases = "".join(f"({ast.unparse(base)})" for base in node.bases)
        yield f"cdef class {node.name}{bases}:"
        inherited = {n for b in node.bases for n in self._attributes(self._classes[ast.unparse(b)])}
        for name, kind in self._attributes(node).items():
            if name not in inherited:
                # Python's way in takes time to compile, so a private one has none.
                yield f"    cdef {'' if name.startswith('_') else 'public '}{kind} {name}"
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and _can_be_in_c(method):
                yield from (f"    {line}" for line in self._function(method, module))

    def _attributes(self, node: ast.ClassDef) -> dict[str, str]:
        """All that `__init__` sets. One that is set to an argument has that argument's type."""
        found: dict[str, str] = {}
        for method in node.body:
            if not isinstance(method, ast.FunctionDef) or method.name != "__init__":
                continue
            arguments = {
                one.arg: one.annotation for one in method.args.args + method.args.kwonlyargs
            }
            for statement in ast.walk(method):
                if isinstance(statement, ast.AnnAssign):
                    targets, annotation = [statement.target], statement.annotation
                elif isinstance(statement, ast.Assign):
                    targets = statement.targets
                    annotation = _evident_type(statement.value, arguments)
                else:
                    continue
                for target in targets:
                    if isinstance(target, ast.Attribute) and ast.unparse(target.value) == "self":
                        found.setdefault(target.attr, self._type(annotation))
        return found

    def _function(self, node: ast.FunctionDef, module: str) -> Iterator[str]:
        own = {
            one.target.id: self._type(one.annotation)
            for one in ast.walk(node)
            if isinstance(one, ast.AnnAssign) and isinstance(one.target, ast.Name)
        }
        if own:
            yield f"@cython.locals({', '.join(f'{name}={kind}' for name, kind in own.items())})"
        required = len(node.args.args) - len(node.args.defaults)
        arguments = [
            one.arg if one.arg == "self" else f"{self._type(one.annotation)} {one.arg}"
            for one in node.args.args
        ]
        arguments[required:] = [f"{argument}=*" for argument in arguments[required:]]
        # Python never needs such a one as an object, which saves compiling a wrapper.
        is_private = node.name.startswith("_") and self._is_only_called(node.name, module)
        kind = "cdef" if is_private else "cpdef"
        yield f"{kind} {self._type(node.returns)} {node.name}({', '.join(arguments)})"

    def _is_only_called(self, name: str, module: str) -> bool:
        nodes = list(ast.walk(self._modules[module]))
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        uses = [node for node in nodes if getattr(node, "attr", getattr(node, "id", "")) == name]
        return all(id(use) in called for use in uses)

    def _type(self, annotation: ast.expr | None) -> str:
        text = ast.unparse(annotation).strip("'") if annotation else ""
        if text in _NUMBERS:
            return _NUMBERS[text]
        # Only a Python object may be None, and any may.
        parsed = ast.parse(text.removesuffix(" | None") or "object", mode="eval").body
        name = ast.unparse(parsed.value if isinstance(parsed, ast.Subscript) else parsed)
        if name in self._classes and name in self._visible:
            return name
        return (_BUILT_IN | _ALIASES).get(name, "object")


def _can_be_in_c(node: ast.FunctionDef) -> bool:
    has_closure = any(isinstance(one, _CLOSURES) for part in node.body for one in ast.walk(part))
    is_variadic = node.args.vararg or node.args.kwarg or node.args.kwonlyargs
    return not (node.decorator_list or node.name.startswith("__") or has_closure or is_variadic)


def _evident_type(value: ast.expr, arguments: Mapping[str, ast.expr | None]) -> ast.expr | None:
    if isinstance(value, ast.Name):
        return arguments.get(value.id)
    if isinstance(value, ast.Constant) and type(value.value) in (bool, str, bytes):
        return ast.Name(type(value.value).__name__)
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Name):
        return value.func
    return None
