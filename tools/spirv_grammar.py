"""Regenerates fwkit/shader/spirv/grammar.json from Khronos's machine-readable grammar.

python tools/spirv_grammar.py SPIRV-Headers/include/spirv/unified1
"""

import json
import sys
from pathlib import Path

OUTPUT = Path(__file__).parents[1] / "fwkit/shader/spirv/grammar.json"
ENUMERATIONS = [
    "AddressingModel",
    "BuiltIn",
    "Decoration",
    "Dim",
    "ExecutionMode",
    "ExecutionModel",
    "FPRoundingMode",
    "FunctionParameterAttribute",
    "GroupOperation",
    "ImageFormat",
    "StorageClass",
]
EXTENDED_SETS = {
    "GLSL.std.450": "extinst.glsl.std.450.grammar.json",
    "OpenCL.std": "extinst.opencl.std.100.grammar.json",
}
# Instructions that are newer than the grammar of SDK 1.4.335.
NEWER = {5288: "OpTypeVectorIdEXT Rii"}
LETTERS = {"IdResultType": "T", "IdResult": "R", "LiteralString": "s"}


def signature(instruction: dict) -> str:
    """Spell an instruction's operands in the letters that grammar.py explains."""
    letters = ""
    for operand in instruction.get("operands", []):
        kind = operand["kind"]
        letter = LETTERS.get(kind, "i" if kind.startswith("Id") else "l")
        if "quantifier" in operand:
            return letters + ("+" if letter == "i" and operand["quantifier"] == "*" else "?")
        letters += letter
    return letters


def instructions(grammar: dict) -> dict[int, str]:
    return {i["opcode"]: f"{i['opname']} {signature(i)}".strip() for i in grammar["instructions"]}


def main() -> None:
    folder = Path(sys.argv[1])
    core = json.loads((folder / "spirv.core.grammar.json").read_text())
    tables = {"core": instructions(core) | NEWER}
    for name, file in EXTENDED_SETS.items():
        tables[name] = instructions(json.loads((folder / file).read_text()))
    for kind in core["operand_kinds"]:
        if kind["kind"] in ENUMERATIONS:
            tables[kind["kind"]] = {e["value"]: e["enumerant"] for e in kind["enumerants"]}
    OUTPUT.write_text(json.dumps(tables, indent=0) + "\n")


if __name__ == "__main__":
    main()
