"""What a module's functions do with its variables, found before any of them is lowered."""

from fwkit.shader.spirv.module import Module

_DERIVES_POINTER = frozenset({"OpAccessChain", "OpInBoundsAccessChain", "OpCopyObject"})
_CONSTANTS = frozenset({"OpConstantComposite", "OpSpecConstantComposite"})


def reachable_ids(module: Module, function_id: int) -> set[int]:
    """Return every id that a function, or one that it calls, refers to."""
    found = {function_id}
    pending = [function_id]
    while pending:
        for instruction in module.functions[pending.pop()].instructions():
            operands = instruction.operands[::2] if instruction.name == "OpPhi" else ()
            for id in (*instruction.ids(), *operands):
                if id not in found and id in module.functions:
                    pending.append(id)
                found.add(id)
    return found


def constant_tables(module: Module) -> dict[int, int]:
    """Return the variables that only ever hold one constant aggregate, each with its id.

    glslang copies a constant array to a variable each time that it is indexed. Recognising
    that lets the table stay in flash.
    """
    roots: dict[int, int] = {}
    contents: dict[int, set[int]] = {}
    for id, definition in module.definitions.items():
        if definition.name == "OpVariable":
            roots[id] = id
            contents[id] = set(definition.operands[1:])
    for function in module.functions.values():
        for instruction in function.instructions():
            name, operands = instruction.name, instruction.operands
            if name in _DERIVES_POINTER and operands[0] in roots:
                roots[instruction.result] = roots[operands[0]]
            elif name == "OpStore" and operands[0] in contents and operands[1] not in roots:
                contents[operands[0]].add(operands[1])
            elif name != "OpLoad":
                for id in operands if name == "OpPhi" else instruction.ids():
                    if id in roots:
                        contents[roots[id]].add(id)
    tables = {}
    for variable, (value, *others) in ((v, ids) for v, ids in contents.items() if ids):
        if not others and value in module.globals and module.globals[value].name in _CONSTANTS:
            tables[variable] = value
    return tables
