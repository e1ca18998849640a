"""Gives private variables their memory, and passes ambient values to the functions that stay.

Afterwards only the root has `ambient` instructions, and none of them is a private variable.
"""

from fwkit.shader.ir.builder import Builder
from fwkit.shader.ir.values import VOID, Ambient, Argument, Block, Function, Instruction, Value
from fwkit.shader.passes.inlining import callees_first
from fwkit.shader.passes.promote import optimise
from fwkit.shader.passes.simplify import replace_uses
from fwkit.shader.spirv.types import round_up

# Larger private variables are usually arrays. Indexing one would keep all that share
# its memory out of registers.
_MAX_GROUPED_BYTES = 16


def ambient_instructions(function: Function) -> list[Instruction]:
    return [instruction for instruction in function.instructions() if instruction.op == "ambient"]


def pass_ambients(root: Function) -> None:
    *others, _ = functions = callees_first(root)
    _group_privates(functions, others)
    needs: dict[Function, list[Ambient]] = {}
    for function in functions:
        b = _prologue(function)
        for call in [i for i in function.instructions() if i.op == "call"]:
            call.operands += [b.ambient(*ambient) for ambient in needs[call.attribute]]
        _end_prologue(b)
        if function is not root:
            needs[function] = take_as_arguments(function)
    b = _prologue(root)
    memory: dict[Ambient, Value] = {}
    privates = [i for i in ambient_instructions(root) if i.attribute.kind == "private"]
    for ambient in dict.fromkeys(private.attribute for private in privates):
        memory[ambient] = b.alloca(ambient.size_bytes)
        b.append("fresh", VOID, (memory[ambient],))
    _end_prologue(b)
    replace_uses(root, {private: memory[private.attribute] for private in privates})
    for function in functions:
        optimise(function)


def take_as_arguments(function: Function) -> list[Ambient]:
    """Give a function one more argument for each ambient value, and return those in order."""
    found = ambient_instructions(function)
    arguments = {instruction.attribute: Argument(instruction.type) for instruction in found}
    function.arguments += arguments.values()
    replace_uses(function, {instruction: arguments[instruction.attribute] for instruction in found})
    for block in function.blocks:
        block.instructions = [i for i in block.instructions if i.op != "ambient"]
    return list(arguments)


def _group_privates(functions: list[Function], callees: list[Function]) -> None:
    """Put the small private variables that callees use behind one pointer."""
    offsets: dict[Ambient, int] = {}
    size = 0
    for ambient in (i.attribute for callee in callees for i in ambient_instructions(callee)):
        small = ambient.kind == "private" and ambient.size_bytes <= _MAX_GROUPED_BYTES
        if small and ambient not in offsets:
            offsets[ambient] = round_up(size, 8 if ambient.size_bytes > 4 else 4)
            size = offsets[ambient] + ambient.size_bytes
    for function in functions if offsets else ():
        grouped = [i for i in ambient_instructions(function) if i.attribute in offsets]
        if grouped:
            b = _prologue(function)
            group = b.ambient("private", -1, size)
            places: dict[Value, Value] = {i: b.offset(group, offsets[i.attribute]) for i in grouped}
            _end_prologue(b)
            replace_uses(function, places)
            for block in function.blocks:
                block.instructions = [i for i in block.instructions if i not in places]


def _prologue(function: Function) -> Builder:
    """Return a builder whose code goes in front of a function's, once `_end_prologue` is called."""
    b = Builder(function)
    b.block = Block()
    return b


def _end_prologue(b: Builder) -> None:
    entry = b.function.blocks[0].instructions
    allocas = [instruction for instruction in entry if instruction.op == "alloca"]
    rest = [instruction for instruction in entry if instruction.op != "alloca"]
    entry[:] = allocas + b.block.instructions + rest
