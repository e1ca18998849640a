"""OpExtInst: hands a call to the module that lowers its instruction set."""

from collections.abc import Sequence

from fwkit.shader.frontend import glsl_std, opencl_std, pointers
from fwkit.shader.frontend.context import Lowered, Lowering, handles
from fwkit.shader.frontend.extended import ExtendedCall
from fwkit.shader.ir import values as ir
from fwkit.shader.spirv import grammar
from fwkit.shader.spirv.binary import Instruction, make_instruction
from fwkit.shader.spirv.types import Type

_SETS = {"GLSL.std.450": glsl_std.lower, "OpenCL.std": opencl_std.lower}


@handles("OpExtInst")
def call(context: Lowering, instruction: Instruction) -> Lowered:
    set_name = context.module.extended_sets.get(instruction.operands[0])
    if set_name is None:
        raise ValueError("its set is not an OpExtInstImport")
    if set_name not in _SETS:
        raise context.unsupported(f"the instruction set {set_name}")
    opcode = grammar.opcodes(set_name).get(instruction.operands[1])
    if opcode is None:
        raise ValueError(f"{set_name} has no instruction {instruction.operands[1]}")
    inner = make_instruction(opcode, instruction.operands[2:], context.location)
    ids = list(inner.ids())
    types = [context.type_of(id) for id in ids]
    result = context.types[instruction.type]

    def number_types(type: Type) -> list[ir.Type]:
        pairs = zip(context.scalar_types(type), type.leaves, strict=True)
        return [ir.F32 if leaf.is_half else scalar for scalar, (leaf, _) in pairs]

    def store(position: int, values: Sequence[ir.Value]) -> None:
        target = context.pointer(ids[position])
        pointers.store(context.b, target, context.narrowed(target.type, values))

    arguments = [
        [] if type.kind == "pointer" else context.numbers(id)
        for id, type in zip(ids, types, strict=True)
    ]
    return _SETS[set_name](
        ExtendedCall(
            name=opcode.name,
            builder=context.b,
            arguments=arguments,
            literals=inner.operands[len(ids) :],
            result_types=number_types(result),
            relaxed=context.is_relaxed(instruction),
            half=any(leaf.is_half for type in (*types, result) for leaf, _ in type.leaves),
            store=store,
            pointee_types=lambda position: number_types(context.pointer(ids[position]).type),
            address=lambda position: context.scalar(ids[position]),
            unsupported=lambda: context.unsupported(f"{opcode.name} of {set_name}"),
        )
    )
