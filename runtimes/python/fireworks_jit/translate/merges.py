"""Joins paths that go forwards. Afterwards only that is known which holds on all of them."""

from collections.abc import Sequence
from dataclasses import replace

from .boxes import as_object, own
from .ir import Block, Operand
from .state import Edge, Place, State, Variable
from .values import NULL, Keeper, Number, Object, Truth, Value
from .writer import Writer


def join(w: Writer, edges: Sequence[Edge]) -> None:
    """Goes on from all the edges, and from the present path if it is open."""
    edges = [*edges, w.suspend()] if w.is_open else edges
    if len(edges) <= 1:
        for edge in edges:
            w.resume(edge)
        return
    # Making an object of one value changes its copies, which may have been alike until then.
    while (index := _first_unlike(edges)) is not None:
        _make_alike(w, edges, index)
    block = w.code.new_block()
    phis = _Phis(w, block, edges)
    stack = [phis.of_values(values) for values in zip(*(edge.state.stack for edge in edges), strict=True)]
    variables = [phis.of_variables(found) for found in zip(*(edge.state.variables for edge in edges), strict=True)]
    for edge in edges:
        w.code.block = edge.block
        w.code.jump(block)
    w.resume(Edge(block, State(stack, variables, min(edge.state.gain for edge in edges))))


def _keeper_of(objects: Sequence[Object]) -> object:
    """The keeper that is right for all of them, or None."""
    keepers = {found.keeper for found in objects} - {Keeper.IMMORTAL}
    if keepers == {Keeper.CONSTANT, Keeper.HEAP}:
        return Keeper.HEAP
    return None if len(keepers) > 1 else next(iter(keepers), Keeper.IMMORTAL)


def _are_alike(values: Sequence[Value]) -> bool:
    first = values[0]
    if all(value is first for value in values):
        return True
    if isinstance(first, Number):
        return all(isinstance(value, Number) and value.kinds is first.kinds for value in values)
    if isinstance(first, Truth):
        return all(isinstance(value, Truth) and value.is_numpy == first.is_numpy for value in values)
    objects = [value for value in values if isinstance(value, Object)]
    return len(objects) == len(values) and _keeper_of(objects) is not None


def _first_unlike(edges: Sequence[Edge]) -> int | None:
    columns = zip(*(edge.state.stack for edge in edges), strict=True)
    return next((index for index, values in enumerate(columns) if not _are_alike(values)), None)


def _make_alike(w: Writer, edges: Sequence[Edge], index: int) -> None:
    are_objects = all(isinstance(edge.state.stack[index], Object) for edge in edges)
    for edge in edges:
        w.resume(edge)
        if are_objects:
            own(w, index)
        else:
            as_object(w, index)
        edge.block = w.code.block


def _common[Item](items: Sequence[Item]) -> Item | None:
    return items[0] if all(item is items[0] or (type(item) is int and item == items[0]) for item in items) else None


class _Phis:
    def __init__(self, w: Writer, block: Block, edges: Sequence[Edge]) -> None:
        self._code = w.code
        self._block = block
        self._sources = [edge.block for edge in edges]
        # Copies of one number on each path stay copies of one number.
        self._numbers: dict[tuple[Number, ...], Number] = {}

    def _of_operands(self, operands: Sequence[Operand]) -> Operand:
        if len(set(operands)) == 1:
            return operands[0]
        return self._code.phi(self._block, operands[0].type, list(zip(operands, self._sources, strict=True))).result

    def _of_numbers(self, numbers: tuple[Number, ...]) -> Number:
        if numbers not in self._numbers:
            first = numbers[0]
            self._numbers[numbers] = Number(
                first.kinds,
                self._of_operands([number.value for number in numbers]),
                max(number.bits for number in numbers),
                first.tag and self._of_operands([number.tag_operand for number in numbers]),
                _common([number.variable for number in numbers]),
            )
        return self._numbers[numbers]

    def of_values(self, values: Sequence[Value]) -> Value:
        first = values[0]
        if all(value is first for value in values):
            return first
        if isinstance(first, Number):
            return self._of_numbers(tuple(value for value in values if isinstance(value, Number)))
        if isinstance(first, Truth):
            return replace(first, flag=self._of_operands([value.flag for value in values if isinstance(value, Truth)]))
        objects = [value for value in values if isinstance(value, Object)]
        keeper = _keeper_of(objects)
        return Object(
            self._of_operands([found.pointer for found in objects]),
            next(found.keeper for found in objects if found.keeper == keeper),
            None if NULL in objects else _common([found.exact for found in objects]),
            may_be_null=any(found.may_be_null for found in objects),
        )

    def of_variables(self, variables: Sequence[Variable]) -> Variable:
        if all(variable is variables[0] for variable in variables):
            return variables[0]
        numbers = tuple(variable.number for variable in variables if variable.number)
        has_number = len(numbers) == len(variables) and _are_alike(numbers)
        return Variable(
            _common([variable.place for variable in variables]) or Place.EITHER,
            _common([variable.exact for variable in variables]),
            self._of_numbers(numbers) if has_number else None,
            all(variable.is_unset for variable in variables),
            all(variable.slot_is_leaf for variable in variables),
        )
