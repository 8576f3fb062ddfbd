"""What each name in a function means: a variable of the kernel, or something that is checked on entry."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..layout import CALL_BINDINGS
from ..subset import Unsupported, quote
from .boxes import unbox
from .values import Value
from .writer import Variable, Writer

if TYPE_CHECKING:
    from .program import Program


class Names:
    def __init__(
        self,
        program: Program,
        out: Writer,
        owner: Hashable,
        module_globals: dict[str, Any],
        local_names: set[str],
        unsure: Iterable[ast.Name],
        outputs: Iterable[str],
    ) -> None:
        self._program = program
        self._out = out
        self._owner = owner
        self._module_globals = module_globals
        self._local_names = local_names
        self._unsure = set(unsure)
        self._tagged = {name.id for name in self._unsure} | set(outputs)
        self._inner: ChainMap[str, Variable | None] = ChainMap()
        self.variables: dict[Hashable, Variable] = {}
        # Inputs that hold a module or a library function.
        self.imported: dict[str, object] = {}

    def variable(self, key: Hashable) -> Variable:
        """A local by its name, or one of the translator's own by any other key."""
        if isinstance(key, str) and (inner := self._inner.get(key)):
            return inner
        if key not in self.variables:
            kinds = self._out.facts.type_of((self._owner, key))
            self.variables[key] = Variable(self._out, kinds, key in self._tagged)
        return self.variables[key]

    @contextmanager
    def inner_scope(self, names: Iterable[str]) -> Iterator[None]:
        self._inner = self._inner.new_child(dict.fromkeys(names))
        try:
            yield
        finally:
            self._inner = self._inner.parents

    def bind_inner(self, comprehension: ast.expr, names: Iterable[str]) -> None:
        self._inner.update({name: self.variable((comprehension, name)) for name in names})

    @property
    def inner_depth(self) -> int:
        return len(self._inner.maps) - 1

    def _holder(self, node: ast.expr) -> tuple[dict[str, Any], str] | None:
        """The dict and key behind a global, a builtin or a module's attribute."""
        if isinstance(node, ast.Attribute):
            module = self.fixed(node.value)
            return (vars(module), node.attr) if type(module) is ModuleType else None
        if not isinstance(node, ast.Name) or node.id in self._inner or node.id in self._local_names:
            return None
        if node.id in self._module_globals:
            return self._module_globals, node.id
        self._program.expect_absent(self._module_globals, node.id)
        return self._module_globals["__builtins__"], node.id

    def fixed(self, node: ast.expr) -> Any:
        """The module or function that the expression names, if it does. The kernel runs only while that stays so."""
        if isinstance(node, ast.Name) and node.id in self.imported and node.id not in self._inner:
            return self.imported[node.id]
        place = self._holder(node)
        if place:
            holder, key = place
            value = holder.get(key)
            if callable(value) or type(value) is ModuleType:
                self._program.expect(holder, key)
                return value
        return None

    def read(self, node: ast.Name | ast.Attribute) -> Value | None:
        """Gives None for an attribute of anything but a module."""
        if self.fixed(node) is not None:
            raise Unsupported(f"uses {quote(node)} as a value")
        place = self._holder(node)
        if place:
            holder, key = place
            if key not in holder:
                raise Unsupported(f"reads {quote(node)}, a name that was not defined during warm-up")
            index, kinds = self._program.global_variable(holder, key)
            return unbox(self._out, f"peek(call + {CALL_BINDINGS + 8 * index})", kinds, borrowed=True)
        if isinstance(node, ast.Attribute):
            return None
        if node.id in self._inner and not self._inner[node.id]:
            raise Unsupported(f"reads `{node.id}` before its comprehension sets it")
        variable = self.variable(node.id)
        if node in self._unsure and node.id not in self._inner:
            self._out.emit(f"require({variable.value.tag_code} != 0)")
        return variable.read()
