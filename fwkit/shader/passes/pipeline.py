"""The order of the passes, from the lowered code of one invocation to the exported functions."""

from fwkit.shader.frontend.entry import LoweredEntry
from fwkit.shader.interface import EntryPoint
from fwkit.shader.ir.values import Function
from fwkit.shader.passes.ambients import pass_ambients
from fwkit.shader.passes.bounds import hoist_checks
from fwkit.shader.passes.entry_points import Rows, fwkit_entry_points, gio_entry_points
from fwkit.shader.passes.expansion import expand
from fwkit.shader.passes.inlining import callees_first, inline_calls
from fwkit.shader.passes.workgroup import Workgroup, build_row
from fwkit.shader.spirv.diagnostics import MAX_WORKGROUP_BYTES, unsupported


def compile_entry(
    lowered: LoweredEntry, name: str, symbol: str
) -> tuple[EntryPoint, list[Function]]:
    dispatch = lowered.dispatch
    options = dispatch.options
    invocation = lowered.stages[0]
    inline_calls(invocation)
    pass_ambients(invocation)
    barriers = sum(instruction.op == "barrier" for instruction in invocation.instructions())
    workgroup = Workgroup(dispatch.local_size, dispatch.shared_bytes, lowered.is_kernel)
    copy = None
    if options.checked:
        copy = hoist_checks(invocation, dispatch.local_size, may_copy=not options.small)
    row = build_row(invocation, workgroup)
    rows, workspace_bytes = Rows(row.function), row.workspace_bytes
    if copy:
        fast = build_row(copy.invocation, workgroup)
        row.function.name, row.function.placement = "checked_row", "cold"
        rows = Rows(row.function, fast.function, copy.is_in_bounds)
        workspace_bytes = max(workspace_bytes, fast.workspace_bytes)
    if workspace_bytes > MAX_WORKGROUP_BYTES:
        assert invocation.location
        construct = f"a workgroup that needs {workspace_bytes} bytes of memory"
        raise unsupported(invocation.location, construct, "use a smaller workgroup")
    exported = (gio_entry_points if options.abi == "gio" else fwkit_entry_points)(symbol, rows)
    functions = list(dict.fromkeys(f for root in exported for f in callees_first(root)))
    for function in functions:
        expand(function)
    record = EntryPoint(
        name=name,
        symbol=symbol,
        local_size=dispatch.local_size,
        parameters=tuple(slot.parameter for slot in dispatch.arguments.slots),
        arguments_bytes=dispatch.arguments.size_bytes,
        workspace_bytes=workspace_bytes,
        shared_bytes=dispatch.shared_bytes,
        barriers=barriers,
    )
    return record, functions
