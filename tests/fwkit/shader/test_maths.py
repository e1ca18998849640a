"""GLSL's functions give numpy's answers, and the same bits under every float ABI and as C."""

import io

import capstone
import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from fwkit.shader.compile import compile_shader
from tests.fwkit.shader.machines import BOARD, Chip, Host

COUNT = 16
FLOAT_ABIS = ("hard", "softfp", "soft")


def dot(u, v):
    return (u * v).sum(1, keepdims=True)


def unit(v):
    return v / np.sqrt(dot(v, v))


def matrices(*columns):
    return np.stack(columns, axis=2)


def refract(incident, normal, eta):
    k = 1 - eta**2 * (1 - dot(normal, incident) ** 2)
    return np.where(k < 0, 0, eta * incident - (eta * dot(normal, incident) + np.sqrt(k)) * normal)


def as_in_numpy(operand, names):
    def reference(name):
        return lambda *vectors: getattr(np, name)(vectors["xyz".index(operand)])

    return {f"{name}({operand})": reference(name) for name in names.split()}


# Of vec4 x in (-1, 1), y in (1, 4) and z in (-9, 9). `f` and `n` are scratch variables.
FORMULAS = {
    **as_in_numpy("x", "asin acos atanh tan"),
    **as_in_numpy("y", "acosh log log2 sqrt"),
    **as_in_numpy("z", "abs sign floor ceil trunc round radians degrees exp exp2"),
    **as_in_numpy("z", "sin cos atan sinh cosh tanh asinh"),
    "x * y + z / y - x": lambda x, y, z: x * y + z / y - x,
    "sin(ldexp(z, ivec4(5, 9, 30, 100)))": lambda x, y, z: np.sin(np.ldexp(z, [5, 9, 30, 100])),
    "roundEven(floor(z) + 0.5)": lambda x, y, z: np.rint(np.floor(z) + 0.5),
    "fract(z) + mod(z, y)": lambda x, y, z: z % 1 + z % y,
    "atan(x, z)": lambda x, y, z: np.atan2(x, z),
    "pow(y, x) + pow(x, vec4(1, 2, 3, 4)) + pow(y, vec4(0.5))": lambda x, y, z: (
        y**x + x ** [1, 2, 3, 4] + y**0.5
    ),
    "inversesqrt(y)": lambda x, y, z: y**-0.5,
    "min(y, z) + 2 * max(x, z) + clamp(z, x, y)": lambda x, y, z: (
        np.minimum(y, z) + 2 * np.maximum(x, z) + z.clip(x, y)
    ),
    "mix(y, z, x) + fma(x, y, z)": lambda x, y, z: y + (z - y) * x + x * y + z,
    "step(y, z) + smoothstep(0.0, 1.0, x)": lambda x, y, z: (
        (z >= y) + x.clip(0) ** 2 * (3 - 2 * x.clip(0))
    ),
    "(z = modf(z, f), z + 2 * f)": lambda x, y, z: np.modf(z)[0] + 2 * np.trunc(z),
    "(z = frexp(z, n), z + n)": lambda x, y, z: sum(np.frexp(z)),
    "length(z) + distance(x, y)": lambda x, y, z: dot(z, z) ** 0.5 + dot(x - y, x - y) ** 0.5,
    "normalize(z)": lambda x, y, z: unit(z),
    "cross(x.xyz, y.xyz).xyzx": lambda x, y, z: np.cross(x[:, :3], y[:, :3])[:, [0, 1, 2, 0]],
    "faceforward(y, x, z)": lambda x, y, z: np.where(dot(x, z) < 0, y, -y),
    "reflect(y, x)": lambda x, y, z: y - 2 * dot(x, y) * x,
    "refract(normalize(z), normalize(y), 1.1)": lambda x, y, z: refract(unit(z), unit(y), 1.1),
    "determinant(mat4(x, y, z, x.wxyz)) / 20": lambda x, y, z: (
        np.linalg.det(matrices(x, y, z, np.roll(x, 1, 1)))[:, None] / 20
    ),
    "inverse(mat4(x, y, x.wxyz, y.wxyz) + mat4(9)) * z": lambda x, y, z: np.linalg.solve(
        matrices(x, y, np.roll(x, 1, 1), np.roll(y, 1, 1)) + 9 * np.eye(4), z[..., None]
    )[..., 0],
    "(inverse(mat2(x) + mat2(3)) * z.xy).xyxy": lambda x, y, z: np.tile(
        np.linalg.solve(x.reshape(-1, 2, 2).mT + 3 * np.eye(2), z[:, :2, None])[..., 0], 2
    ),
    "unpackUnorm4x8(packUnorm4x8(x * 2))": lambda x, y, z: np.rint((2 * x).clip(0, 1) * 255) / 255,
    "unpackSnorm4x8(packSnorm4x8(x * 2))": lambda x, y, z: np.rint((2 * x).clip(-1, 1) * 127) / 127,
    "vec4(unpackUnorm2x16(packUnorm2x16(x.xy)), unpackSnorm2x16(packSnorm2x16(x.zw)))": (
        lambda x, y, z: np.hstack(
            [np.rint(x[:, :2].clip(0) * 65535) / 65535, np.rint(x[:, 2:] * 32767) / 32767]
        )
    ),
    "unpackHalf2x16(packHalf2x16(z.xy)).xyxy": lambda x, y, z: np.tile(z[:, :2].astype("f2"), 2),
    "vec4(sqrt(dvec4(y)) * floor(dvec4(z)) / dvec4(y))": lambda x, y, z: np.floor(z) / y**0.5,
    "packDouble2x32(unpackDouble2x32(z.x) ^ uvec2(0, 1u << 31))": lambda x, y, z: -z[:, :1],
    "vec4(int64_t(z.x * 1099511627776.0) / int64_t(y.x)) / 1099511627776.0": lambda x, y, z: (
        z[:, :1] / np.trunc(y[:, :1])
    ),
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    stores = "\n".join(
        f"{{ vec4 x = xs[i], y = ys[i], z = zs[i]; results[{number}][i] = vec4({formula}); }}"
        for number, formula in enumerate(FORMULAS)
    )
    path = tmp_path_factory.mktemp("maths") / "maths.comp"
    path.write_text(f"""#version 450
        #extension GL_ARB_gpu_shader_int64 : require
        layout(local_size_x = {COUNT}) in;
        layout(binding = 0) buffer Operands {{ vec4 xs[{COUNT}], ys[{COUNT}], zs[{COUNT}]; }};
        layout(binding = 1) buffer Results {{ vec4 results[][{COUNT}]; }};
        void main() {{ uint i = gl_LocalInvocationID.x; vec4 f; ivec4 n; {stores} }}""")
    return path


@pytest.fixture(scope="module")
def objects(source):
    options = {"unchecked": True, "optimization": "s"}
    return {abi: compile_shader(source, BOARD, float_abi=abi, **options) for abi in FLOAT_ABIS}


def test_every_build_gives_numpys_answers(source, objects, tmp_path):
    ends = np.array([[-1, 1], [1, 4], [-9, 9]]).T[..., None, None]
    operands = np.random.default_rng(1).uniform(*ends, (3, COUNT, 4)).astype(np.float32)
    bindings = {0: operands, 1: np.zeros((len(FORMULAS), COUNT, 4), np.float32)}
    portable = compile_shader(source, BOARD, emit="c", unchecked=True)
    on_host = Host([portable], tmp_path, ["-O0"]).run(portable, 1, bindings)[1]
    with np.errstate(invalid="ignore"):
        wrong = [
            formula
            for (formula, reference), got in zip(FORMULAS.items(), on_host, strict=True)
            if not np.allclose(got, reference(*operands.astype(float)), 1e-6, 2e-6)
        ]
    assert wrong == []
    for abi, shader in objects.items():
        on_chip = Chip([shader]).run(shader, 1, bindings)[1]
        np.testing.assert_array_equal(on_chip.view("u4"), on_host.view("u4"), abi)


def mnemonics(elf):
    """Of the instructions alone: mapping symbols tell them from the constants among them."""
    decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
    symbols = elf.get_section_by_name(".symtab").iter_symbols()
    marks = sorted((s["st_shndx"], s["st_value"], s.name) for s in symbols if s.name[:1] == "$")
    found = set()
    for (section, start, kind), following in zip(marks, [*marks[1:], (None,)], strict=True):
        end = following[1] if following[0] == section else None
        if kind.startswith("$t"):
            code = elf.get_section(section).data()[start:end]
            found |= {
                mnemonic.partition(".")[0] for _, _, mnemonic, _ in decoder.disasm_lite(code, 0)
            }
    return found


@pytest.mark.parametrize("abi", FLOAT_ABIS)
def test_object_uses_the_fpu_exactly_when_it_may(objects, abi):
    elf = ELFFile(io.BytesIO(objects[abi].contents))
    [section] = elf.get_section_by_name(".ARM.attributes").iter_subsections()
    tags = {
        a.tag: a.value for part in section.iter_subsubsections() for a in part.iter_attributes()
    }
    assert (tags["TAG_CPU_NAME"], tags["TAG_CPU_ARCH"]) == ("cortex-m4", 13)
    assert tags.get("TAG_FP_ARCH", 0) == (0 if abi == "soft" else 6)  # VFPv4-D16
    assert tags.get("TAG_ABI_VFP_ARGS", 0) == (abi == "hard")

    symbols = elf.get_section_by_name(".symtab").iter_symbols()
    undefined = {symbol.name for symbol in symbols if symbol["st_shndx"] == "SHN_UNDEF"} - {""}
    assert all(name.startswith("__aeabi_") for name in undefined)
    used = mnemonics(elf)
    if abi == "soft":
        assert "__aeabi_fmul" in undefined
        assert not [name for name in used if name.startswith("v")]
    else:
        assert {"vsqrt", "vdiv", "vmul", "vcvtb"} <= used
        assert not [name for name in used if name.startswith(("vfm", "vfnm"))]
        single = {name for name in undefined if name.startswith("__aeabi_f")}
        assert single <= {"__aeabi_f2d", "__aeabi_f2lz"}
