"""Shortens the loop over invocations where a condition leaves some of them nothing to do.

`if (id >= count) return;`, `if (local < stride) ...` and `if (local == 0) ...` all become the
loop's bounds, which a C programmer would have written in the first place.
"""

from dataclasses import dataclass

from fwkit.shader.ir.builder import Builder
from fwkit.shader.ir.folding import COMPARISONS, are_opposites, operands_of, split_constant
from fwkit.shader.ir.graph import reachable
from fwkit.shader.ir.values import FALSE, I32, TRUE, Ambient, Function, Instruction, Value, constant

_MAX_CONSTANT_OFFSET = 1 << 16
_MAX_CANDIDATES = 16


@dataclass(frozen=True)
class Trim:
    """Only invocations for which `local_id[axis] + origin` is in `relation` to `bound` work."""

    axis: int
    # The workgroup's first global ID, or a constant, or their sum: it cannot make an ID wrap.
    origin: tuple[Value, int]
    relation: str
    signed: bool
    bound: Value
    # The comparison that this comes from, and its value for the invocations that work.
    comparison: Instruction
    holds: Value

    def apply(self, b: Builder, first: Value, bound: Value, span: list[Value]) -> None:
        """Narrow a span [start, end) of local IDs, given the origin's and the bound's values."""
        first = b.add(first, self.origin[1])
        if self.signed:
            below, up_to = b.binary("smax", bound, 0), b.add(b.binary("smax", bound, -1), 1)
        else:
            below, up_to = bound, b.binary("uadd_sat", bound, 1)
        start = {"gt": up_to, "ge": below, "eq": below}.get(self.relation)
        end = {"lt": below, "le": up_to, "eq": up_to}.get(self.relation)
        if start:
            span[0] = b.binary("umax", span[0], b.binary("usub_sat", start, first))
        if end:
            span[1] = b.binary("umin", span[1], b.binary("usub_sat", end, first))


# What the ID is to the bound, by the comparison, whether the ID is its first operand,
# and whether the invocations that work are those for which it holds.
_RELATIONS = {
    ("lt", True, True): "lt",
    ("lt", True, False): "ge",
    ("lt", False, True): "gt",
    ("lt", False, False): "le",
    ("le", True, True): "le",
    ("le", True, False): "gt",
    ("le", False, True): "ge",
    ("le", False, False): "lt",
    ("eq", True, True): "eq",
    ("eq", False, True): "eq",
    ("ne", True, False): "eq",
    ("ne", False, False): "eq",
}


def find_trims(region: Function, invariant: set[Value], size: tuple[int, int, int]) -> list[Trim]:
    trims = []
    for comparison in _deciding_comparisons(region)[:_MAX_CANDIDATES]:
        for position, operand in enumerate(comparison.operands):
            bound = comparison.operands[1 - position]
            id = _as_local_id(operand, size) if bound in invariant else None
            for works in (True, False) if id else ():
                relation = _RELATIONS.get((comparison.op[-2:], position == 0, works))
                if id and relation and _is_idle(region, comparison, not works):
                    signed, holds = comparison.op[0] == "s", TRUE if works else FALSE
                    trims.append(Trim(*id, relation, signed, bound, comparison, holds))
    return trims


def _deciding_comparisons(region: Function) -> list[Instruction]:
    def parts(condition: Value) -> list[Value]:
        return operands_of(condition, "and", "or", "xor")

    branches = (block.terminator for block in region.blocks if block.terminator.op == "branch")
    deciding = reachable((branch.operands[0] for branch in branches), parts)
    return [i for i in region.instructions() if i.op in COMPARISONS and i in deciding]


def is_first_global_id(value: Value, axis: int, size: int) -> bool:
    """Whether `value` is group_id * local_size on an axis."""
    factors = operands_of(value, "mul")
    return factors[1:] == [constant(I32, size)] and is_ambient(factors[0], "group_id", axis)


def is_ambient(value: Value, kind: str, number: int) -> bool:
    return isinstance(value, Instruction) and value.attribute == Ambient(kind, number)


def _as_local_id(value: Value, size: tuple[int, int, int]) -> tuple[int, tuple[Value, int]] | None:
    value, offset = split_constant(value)
    if not 0 <= offset <= _MAX_CONSTANT_OFFSET:
        return None
    for axis in range(3):
        if is_ambient(value, "local_id", axis):
            return axis, (constant(I32, 0), offset)
        if isinstance(value, Instruction) and value.op == "add":
            first, local = value.operands
            if is_ambient(local, "local_id", axis) and is_first_global_id(first, axis, size[axis]):
                return axis, (first, offset)
    return None


def _is_idle(region: Function, comparison: Instruction, outcome: bool) -> bool:
    """Whether an invocation returns without any effect when a comparison has this outcome."""
    known: dict[Value, bool] = {TRUE: True, FALSE: False, comparison: outcome}
    reached = {region.blocks[0]}
    passed = set()
    for block in region.blocks:
        if block not in reached:
            continue
        passed.add(block)
        for instruction in block.instructions[:-1]:
            if instruction.has_effect and instruction.op != "fresh":
                return False
            truths = [known.get(operand) for operand in instruction.operands]
            decisive = instruction.op == "or"
            if instruction.op in ("and", "or") and decisive in truths:
                known[instruction] = decisive
            elif instruction.op == "xor" and None not in truths:
                known[instruction] = truths[0] != truths[1]
            elif are_opposites(instruction, comparison):
                known[instruction] = not outcome
        targets = block.successors
        if block.terminator.op == "branch" and block.terminator.operands[0] in known:
            targets = [targets[not known[block.terminator.operands[0]]]]
        if passed.intersection(targets):
            return False
        reached.update(targets)
    return True
