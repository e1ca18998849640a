"""Moves what a region computes at its start down to where it is needed."""

from collections.abc import Callable

from fwkit.shader.ir.graph import dominators
from fwkit.shader.ir.values import Block, Function, Instruction, Value


def sink(function: Function, is_movable_load: Callable[[Instruction], bool]) -> None:
    """Move pure instructions and movable loads out of the entry block, but never into a loop.

    A load goes to the start of its new block, so what it reads may be written only in blocks
    that return.
    """
    tree = dominators(function)
    entry = function.blocks[0]
    in_loops = {block for body in tree.loops().values() for block in body}
    places: dict[Value, list[Block]] = {}
    for block in function.blocks[1:]:
        for user in (*block.phis, *block.instructions):
            for index, operand in enumerate(user.operands):
                place = user.blocks[index] if user.op == "phi" else block
                places.setdefault(operand, []).append(place)
    staying = []
    for instruction in reversed(entry.instructions):
        target = entry
        movable = instruction.op == "load" and is_movable_load(instruction)
        if (movable or instruction.is_pure) and instruction.op != "ambient":
            target = tree.common(places.get(instruction, [entry]))
            while target in in_loops:
                target = tree.parent[target]
        if target is entry:
            staying.append(instruction)
        else:
            target.instructions.insert(0, instruction)
        for operand in instruction.operands:
            places.setdefault(operand, []).append(target)
    entry.instructions = staying[::-1]
