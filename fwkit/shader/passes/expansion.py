"""The last pass: spells out guards, and the operations that neither printer has."""

from functools import reduce

from fwkit.shader.ir.builder import Builder
from fwkit.shader.ir.values import TRUE, Function, Instruction, Value, from_bits
from fwkit.shader.passes.simplify import redirect_phis, remove_dead_code, replace_uses


def expand(function: Function) -> None:
    b = Builder(function)
    replacements: dict[Value, Value] = {}
    blocks, function.blocks = function.blocks, []
    for block in blocks:
        function.blocks.append(block)
        b.block = block
        instructions, block.instructions = block.instructions, []
        # Neighbouring accesses with one guard, such as a vector's, share one branch.
        group: list[Instruction] = []
        for instruction in instructions:
            b.location = instruction.location
            if group and not _joins_group(instruction, group):
                if _may_precede(instruction, group):
                    _add(b, instruction, replacements)
                    continue
                _add_guarded(b, group, replacements)
                group = []
            if _guard(instruction) is TRUE:
                _add(b, instruction, replacements)
            else:
                group.append(instruction)
        redirect_phis(block, b.block)
    replace_uses(function, replacements)
    remove_dead_code(function)


def _guard(instruction: Instruction) -> Value:
    return instruction.operands[-1] if instruction.op in ("load", "store") else TRUE


def _joins_group(instruction: Instruction, group: list[Instruction]) -> bool:
    return _guard(instruction) is _guard(group[0]) and _is_independent(instruction, group)


def _may_precede(instruction: Instruction, group: list[Instruction]) -> bool:
    is_plain = instruction.is_pure and _guard(instruction) is TRUE
    return is_plain and _is_independent(instruction, group)


def _is_independent(instruction: Instruction, group: list[Instruction]) -> bool:
    return not any(operand in group for operand in instruction.operands)


def _add(b: Builder, instruction: Instruction, replacements: dict[Value, Value]) -> None:
    type, operands = instruction.type, instruction.operands
    if instruction.op == "lane":
        shifted = b.binary("lshr", operands[0], instruction.attribute * type.bits)
        replacements[instruction] = b.resize(shifted, type)
    elif instruction.op == "pack":
        width = operands[0].type.bits
        lanes = [b.binary("shl", b.resize(x, type), i * width) for i, x in enumerate(operands)]
        replacements[instruction] = reduce(b.or_, lanes)
    elif instruction.op == "smod":
        remainder, divisor = b.binary("srem", *operands), operands[1]
        differs = b.compare("slt", b.xor(remainder, divisor), 0)
        is_off = b.and_(differs, b.compare("ne", remainder, 0))
        replacements[instruction] = b.select(is_off, b.add(remainder, divisor), remainder)
    elif instruction.op == "from_unorm":
        replacements[instruction] = b.mul(b.convert(operands[0], type), 1 / instruction.attribute)
    elif instruction.op == "to_unorm":
        most = instruction.attribute
        rounded = b.convert(b.add(b.mul(operands[0], most), 0.5), type, signed=True)
        replacements[instruction] = b.binary("smin", b.binary("smax", rounded, 0), most)
    elif instruction.op != "fresh":
        b.block.instructions.append(instruction)


def _add_guarded(b: Builder, group: list[Instruction], replacements: dict[Value, Value]) -> None:
    before, inside, after = b.block, b.new_block(), b.new_block()
    b.branch(_guard(group[0]), inside, after, likely=True)
    b.block = inside
    copies = [b.append(i.op, i.type, [*i.operands[:-1], TRUE], i.attribute) for i in group]
    b.jump(after)
    b.block = after
    for access, copy in zip(group, copies, strict=True):
        copy.location = access.location
        if access.op == "load":
            zero = from_bits(access.type, 0)
            replacements[access] = b.phi(access.type, [(before, zero), (inside, copy)])
