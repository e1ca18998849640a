"""What an invocation still needs when it goes on after a barrier: values, and stack memory."""

from collections.abc import Collection

from fwkit.shader.ir.graph import defining_blocks, predecessors, reachable
from fwkit.shader.ir.values import TRUE, Block, Function, Instruction, Value
from fwkit.shader.passes.promote import slot_of


def live_values(function: Function, blocks: Collection[Block]) -> dict[Block, list[Instruction]]:
    """Return the values that are live on entry to each of `blocks`, in program order."""
    homes, sources = defining_blocks(function), predecessors(function.blocks)
    used_in: dict[Value, set[Block]] = {}
    for block in function.blocks:
        for user in (*block.phis, *block.instructions):
            for index, operand in enumerate(user.operands):
                place = user.blocks[index] if user.op == "phi" else block
                if homes.get(operand, place) is not place:
                    used_in.setdefault(operand, set()).add(place)
    live: dict[Block, list[Instruction]] = {block: [] for block in blocks}
    for value in function.instructions():
        if value in used_in:
            home = {homes[value]}
            for block in (
                reachable(used_in[value], sources.__getitem__, home) - home
            ) & live.keys():
                live[block].append(value)
    return live


def stack_roots(function: Function) -> dict[Value, Instruction]:
    """Return the alloca that each address on the stack is plainly derived from."""
    roots: dict[Value, Instruction] = {}
    for instruction in function.instructions():
        if instruction.op == "alloca":
            roots[instruction] = instruction
        elif instruction.op == "offset" and instruction.operands[0] in roots:
            roots[instruction] = roots[instruction.operands[0]]
    return roots


def live_memory(
    function: Function, resumptions: Collection[Block], calls_keep_pointers: bool
) -> set[Instruction]:
    """Return the allocas whose contents may be needed across the start of any of `resumptions`."""
    roots = stack_roots(function)
    sources = predecessors(function.blocks)
    escaped: set[Instruction] = set()
    # For each alloca, the blocks that use it, and those that end its contents before any use.
    users: dict[Instruction, set[Block]] = {root: set() for root in roots.values()}
    killers: dict[Instruction, set[Block]] = {root: set() for root in roots.values()}
    for block in function.blocks:
        written: dict[Instruction, set[int]] = {}
        for user in (*block.phis, *block.instructions):
            for position, operand in enumerate(user.operands):
                root = roots.get(operand)
                if root is None or user.op == "offset":
                    continue
                is_address = user.op in ("load", "store", "fresh") and position == 0
                if not is_address and (user.op != "call" or calls_keep_pointers):
                    escaped.add(root)
                if block in users[root] or block in killers[root]:
                    continue
                base, offset, type = slot_of(user) if user.op == "store" else (None, 0, None)
                if type and base is root and user.operands[2] is TRUE:
                    written.setdefault(root, set()).update(range(offset, offset + type.size_bytes))
                if user.op == "fresh" or len(written.get(root, ())) >= root.attribute:
                    killers[root].add(block)
                elif user.op != "store":
                    users[root].add(block)
    touched: dict[Instruction, set[Block]] = {root: set() for root in users}
    for block in function.blocks:
        for user in block.instructions:
            if user.op in ("store", "call"):
                for root in filter(None, map(roots.get, user.operands)):
                    touched[root].add(block)
    live = set(escaped)
    for root in users.keys() - escaped:
        needed = reachable(users[root], sources.__getitem__, killers[root]) - killers[root]
        after_writes = [successor for block in touched[root] for successor in block.successors]
        if needed & reachable(after_writes, lambda block: block.successors) & set(resumptions):
            live.add(root)
    return live
