"""Writes random compute shaders whose results are the same on every correct implementation.

Nothing undefined is done, and there are no races. Floats that can reach a decision are
multiples of 1/8 within 64, on which all arithmetic here is exact, fused or not. Inexact
functions go only to the `rough` buffer.
"""

import math
import random

GROUPS = (2, 2, 1)
RESULTS_EACH = 32
ROUGH_EACH = 4
# More than the largest record.
RECORD_BYTES = 2048

_HEAD = """#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = {size[0]}, local_size_y = {size[1]}, local_size_z = {size[2]}) in;
const uint N = {count}u;
{structs}
layout(binding = 0, std430) readonly buffer Words {{ uint words[]; }};
layout(binding = 1, std430) buffer Results {{ uint totals[4]; uint results[]; }};
layout(binding = 2, std430) writeonly buffer Rough {{ float rough[]; }};
layout(binding = 3, {layouts[0]}) readonly buffer Given {{ Record given[4]; }};
layout(set = 1, binding = 0, {layouts[1]}) buffer Records {{ Record records[]; }};
layout(push_constant) uniform Push {{ uvec4 knobs; }};
shared uint board[N];
shared Inner inners[N];
shared uint tally;
uint lane, item, hidden;

float q(float x) {{ return floor(clamp(x, -64.0, 64.0) * 8.0) * 0.125; }}
vec3 q(vec3 x) {{ return floor(clamp(x, -64.0, 64.0) * 8.0) * 0.125; }}
uint wide(uint a, uint b) {{ uint high, low; umulExtended(a, b, high, low); return high ^ low; }}
int wide(int a, int b) {{ int high, low; imulExtended(a, b, high, low); return high - low; }}
uint carry(uint a, uint b) {{
    uint c, d, sum = uaddCarry(a, b, c), difference = usubBorrow(sum, a ^ b, d);
    return difference + 2u * c + d;
}}
"""

# {u}, {i}, {f}, {b}, {v} and {w} are expressions of the types in _TYPES.
_TYPES = {"u": "uint", "i": "int", "f": "float", "b": "bool", "v": "vec3", "w": "uvec4"}
_FORMS = {
    "u": """({u} + {u}); ({u} - {u}); ({u} * {u}); ({u} ^ {u}); ({u} & {u}); ({u} | {u}); (~{u});
        ({u} / (({u} >> 20) | 1u)); ({u} % (({u} & 1023u) + 1u)); ({u} / 7u); ({u} % 10u);
        ({u} << ({u} & 31u)); ({u} >> ({u} & 31u)); min({u}, {u}); max({u}, {u});
        clamp({u}, 9u, 70000u); uint({i}); uint({b}); uint(abs({f})); ({b} ? {u} : {u});
        wide({u}, {u}); carry({u}, {u}); bitfieldReverse({u}); {w}[{u} & 3u]; {w}.z;
        bitfieldExtract({u}, int({u} & 15u), int({u} & 15u));
        bitfieldInsert({u}, {u}, int({u} & 15u), int({u} & 15u)); words[{u} & 255u];
        uint((uint64_t({u}) * uint64_t({u}) + uint64_t({u})) >> ({u} & 63u));
        uint((uint64_t({u}) << 20) / uint64_t({u} | 1u)); uint(uint16_t({u}) * uint16_t({u}));
        uint(uint8_t({u}) + uint8_t({u})); pack32(u8vec4({w}) + u8vec4({w}));
        pack32(u8vec4(min(uvec4(unpack8({u})) + uvec4(unpack8({u})), 255u)));
        pack32(max(unpack16({u}), unpack16({u}))); packHalf2x16(vec2({f}, {f}) + 65.0)""",
    "i": """({i} + {i}); ({i} - {i}); ({i} * {i}); (-{i}); ({i} >> ({u} & 31u)); abs({i} | 1);
        ({i} / int(({u} & 255u) + 1u)); ({i} / -3); (({i} & 0xffffff) % int(({u} & 63u) + 1u));
        sign({i}); min({i}, {i}); max({i}, {i}); clamp({i}, -128, 127); int({u}); int({f});
        findLSB({u}); findMSB({u}); findMSB({i}); bitCount({u}); wide({i}, {i});
        bitfieldExtract({i}, int({u} & 15u), int({u} & 7u) + 1); int(int16_t({i}) >> 3);
        int(int8_t({i})); int((int64_t({i}) * int64_t({i})) >> 24); ({b} ? {i} : {i})""",
    "f": """q({f} + {f}); q({f} - {f}); q({f} * {f}); q({f} * {f} + {f}); (-{f}); abs({f});
        min({f}, {f}); max({f}, {f}); floor({f}); ceil({f}); trunc({f}); roundEven({f});
        fract({f}); sign({f}); step({f}, {f}); mod({f}, 4.0); q(mix({f}, {f}, 0.25));
        q(dot({v}, {v})); {v}[{u} % 3u]; {v}.y; q(float({i} >> 24) * 0.125); float({u} & 63u);
        q(ldexp({f}, int({u} & 3u) - 2)); ({b} ? {f} : {f}); q(float(double({f}) * double({f})));
        q(determinant(mat2({f}, {f}, {f}, {f})))""",
    "b": """({u} < {u}); ({i} <= {i}); ({i} > {i}); ({f} < {f}); ({f} >= {f}); ({f} == {f});
        (({u} & 1u) == 0u); (({u} & 3u) != 1u); (!{b}); ({b} && {b}); ({b} || {b}); ({b} != {b});
        any(lessThan({v}, {v})); all(notEqual({w}, {w}))""",
    "v": """q({v} + {v}); q({v} * {v}); q({v} * {f}); q(cross({v}, {v})); {v}.zxy; {v}.yyx;
        vec3({f}, {f}, {f}); vec3({v}.xy, {f}); max({v}, {f}); q(mat3({v}, {v}, {v}) * {v});
        q({v} * transpose(mat3({v}, {v}, {v}))); mix({v}, {v}, lessThan({v}, {v}))""",
    "w": """({w} + {w}); ({w} * {u}); ({w} ^ {w}); ({w} >> ({w} & 31u)); {w}.wzxy; min({w}, {w});
        uvec4({u}, {u}, {w}.xw); uvec4(ivec3({v}), {u}); uvec4(greaterThan({w}, {w}))""",
}
_FORMS = {kind: [form.strip() for form in forms.split(";")] for kind, forms in _FORMS.items()}
_ROUGH = [
    *("sin({f})", "cos({f})", "exp({f} * 0.1)", "exp2({f} * 0.1)", "log(abs({f}) + 0.5)"),
    *("sqrt(abs({f}))", "inversesqrt(abs({f}) + 1.0)", "({f} / (abs({f}) + 0.3))", "length({v})"),
    *("atan({f}, abs({f}) + 1.0)", "pow(abs({f}) + 0.1, 1.7)", "smoothstep(-9.0, 9.0, {f})"),
    *("normalize(abs({v}) + 0.1).y", "tanh({f} * 0.1)", "unpackUnorm4x8({u}).z"),
]
_MEMBERS = ["uint", "int", "float", "vec2", "vec3", "uvec4", "ivec3", "mat2", "mat3x2", "mat2x3"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.size = self.random.choice([(8, 1, 1), (5, 1, 1), (4, 3, 1), (2, 2, 3), (32, 1, 1)])
        self.invocations = math.prod(self.size) * math.prod(GROUPS)
        # From a function's name to whether it holds a barrier.
        self.functions = {}
        self.counters = []
        self.structs = {"Inner": self.members(3), "Record": [*self.members(3), ("Inner", 2)]}
        self.random.shuffle(self.structs["Record"])

    def members(self, count):
        choose = self.random.choice
        return [(choose(_MEMBERS), choose([0, 0, 2, 3])) for _ in range(count)]

    def fill(self, form, depth=2):
        """Replace each {u} and its kin in `form` by an expression of its own."""
        first, *rest = form.split("{")
        return first + "".join(self.expression(part[0], depth) + part[2:] for part in rest)

    def expression(self, kind, depth):
        if depth > 0 and self.random.random() < 0.75:
            return self.fill(self.random.choice(_FORMS[kind]), depth - 1)
        if kind in "uif" and self.random.random() < 0.2:
            path, scalar = self.member_path("Record")
            return self.convert(f"given[u0 & 3u]{path}", scalar, kind)
        number = self.random.choice([self.random.getrandbits(32), self.random.randrange(9)])
        others = {
            "u": [f"{number}u", "lane", "hidden", "knobs.y", "table[u1 % 5u]", *self.counters],
            "i": [f"({number - 2**31 + 1 if number > 8 else number - 4})"],
            "f": [f"({(number % 257 - 128) / 8})"],
            "w": ["uvec4(gl_GlobalInvocationID, 1u)", "uvec4(gl_LocalInvocationID, 3u)"],
        }
        return self.random.choice([f"{kind}0", f"{kind}1"] * 2 + others.get(kind, []))

    @staticmethod
    def convert(text, scalar, kind):
        if kind == "f":
            return text if scalar == "f" else f"float({text} >> 26)"
        return f"{_TYPES[kind]}(int({text}))"

    def index(self, length):
        return self.random.choice([f"[{self.random.randrange(length)}]", f"[u1 % {length}u]"])

    def member_path(self, struct):
        """The way to one scalar of a struct, and the kind of that scalar."""
        number = self.random.randrange(len(self.structs[struct]))
        kind, length = self.structs[struct][number]
        path = f".m{number}" + (self.index(length) if length else "")
        if kind in self.structs:
            rest, scalar = self.member_path(kind)
            return path + rest, scalar
        sizes = [int(digit) for digit in kind if digit.isdigit()]
        sizes *= 2 if kind == "mat2" else 1
        return path + "".join(map(self.index, sizes)), kind[0] if kind[0] in "ui" else "f"

    def block(self, depth, uniform, count=None):
        count = count or self.random.randint(1, 3)
        return "{\n" + "\n".join(self.statement(depth, uniform) for _ in range(count)) + "\n}"

    def statement(self, depth, uniform):
        """`uniform` says that the whole workgroup gets here together."""
        choices = [self.assign] * 3 + [self.store, self.call]
        choices += [self.branch, self.loop, self.switch] * (depth > 0)
        choices += [self.exchange, self.exchange] * uniform
        choices += [self.uniform_branch, self.uniform_loop] * (uniform and depth > 0)
        return self.random.choice(choices)(depth - 1, uniform)

    def assign(self, depth, uniform):
        kind = self.random.choice("uuiifbvw")
        name = f"{kind}{self.random.randrange(2)}"
        return self.fill(f"{name} {'+=' if kind in 'uiw' else '='} {{{kind}}};", 3)

    def store(self, depth, uniform):
        path, scalar = self.member_path("Record")
        member = f"m{self.random.randrange(4)}"
        forms = [
            f"records[item]{path} = {{{scalar}}} + {_TYPES[scalar]}(0);".replace(
                "float(0)", "65.0"
            ),
            f"records[item].{member} = given[{{u}} & 3u].{member};",
            "records[item] = given[{u} & 3u];",
            "table[{u} % 5u] ^= {u};",
            "hidden = hidden * 31u + {u};",
            "v0[{u} % 3u] = {f};",
            "w1.zx = {w}.xy;",
            "atomicAdd(totals[0], {u});",
            "atomicMax(totals[1], {u});",
            "atomicXor(totals[2u + ({u} & 1u)], {u});",
        ]
        return self.fill(self.random.choice(forms))

    def call(self, depth, uniform):
        names = [name for name, waits in self.functions.items() if uniform or not waits]
        if not names:
            return self.assign(depth, uniform)
        return self.fill(f"u0 = {self.random.choice(names)}({{u}}, {{v}}, i1, f1);")

    def branch(self, depth, uniform):
        otherwise = f" else {self.block(depth, False)}" if self.random.random() < 0.5 else ""
        return self.fill("if ({b}) ") + self.block(depth, False) + otherwise

    def counted(self, limit, depth, uniform, leave):
        counter = f"k{len(self.counters)}"
        self.counters.append(counter)
        body = f"{{\n{self.block(depth, uniform)}\n{leave(counter)}\n{self.block(0, uniform)}\n}}"
        self.counters.pop()
        return self.random.choice(
            [
                f"for (uint {counter} = 0u; {counter} < {limit}; {counter}++) {body}",
                f"{{ uint {counter} = {limit}; while ({counter}-- > 0u) {body} }}",
                f"{{ uint {counter} = 0u; do {body} while (++{counter} < {limit}); }}",
            ]
        )

    def loop(self, depth, uniform):
        limit = self.random.choice(["3u", "(lane & 3u)", "(words[item & 255u] % 5u)"])
        jump = self.random.choice(["break;", "continue;", ";"])
        return self.counted(limit, depth, False, lambda _: self.fill("if ({b}) ") + jump)

    def switch(self, depth, uniform):
        labels = [f"case {n}u:" for n in self.random.sample(range(6), 3)] + ["default:"]
        endings = ["break;", "break;", ""]
        cases = [
            f"{label} {self.block(depth, False)} {self.random.choice(endings)}" for label in labels
        ]
        return self.fill("switch ({u} % 6u) ") + "{\n" + "\n".join(cases) + "\n}"

    def uniform_value(self):
        return self.random.choice(
            ["knobs.x", "(knobs.z + gl_WorkGroupID.x)", "words[gl_WorkGroupID.y + 7u]"]
        )

    def uniform_branch(self, depth, uniform):
        test = f"({self.uniform_value()} & {self.random.choice([1, 2, 3])}u) != 0u"
        return f"if ({test}) {self.block(depth, True)} else {self.block(depth, True)}"

    def uniform_loop(self, depth, uniform):
        limit = self.random.choice(["2u", f"({self.uniform_value()} & 3u)"])
        jump = self.random.choice(["break;", "continue;", ";"])
        return self.counted(limit, depth, True, lambda k: f"if ({k} == (knobs.w & 1u)) {jump}")

    def exchange(self, depth, uniform):
        path, scalar = self.member_path("Inner")
        inner = f"m{self.structs['Record'].index(('Inner', 2))}"
        taken = self.convert(f"inners[(lane + 1u) % N]{path}", scalar, "u")
        forms = [
            "board[lane] = {u}; barrier(); u1 += board[{u} % N]; barrier();",
            "board[N - 1u - lane] = {u}; barrier(); if ({b}) w0.y ^= board[lane / 2u]; barrier();",
            f"inners[lane] = given[{{u}} & 3u].{inner}[1]; barrier(); u0 ^= {taken}; barrier();",
            "if (lane == 0u) tally = {u}; barrier(); atomicAdd(tally, {u}); barrier();"
            " u1 ^= tally; barrier();",
        ]
        return self.fill(self.random.choice(forms))

    def function(self, name, waits):
        leave = f"({self.uniform_value()} & 4u) == 0u" if waits else self.fill("{b}")
        text = f"""uint {name}(uint u0, vec3 v0, inout int i0, out float result) {{
            uint u1 = u0 * 3u, table[5] = uint[](1u, u0, 3u, lane, 5u);
            int i1 = i0 >> 3; float f0 = v0.x, f1 = 0.5; bool b0 = i0 < 0, b1 = u0 > lane;
            vec3 v1 = v0.zyx; uvec4 w0 = uvec4(u0, u1, 2u, lane), w1 = knobs;
            {self.block(1, waits)}
            result = f0;
            if ({leave}) return {self.fill("{u}")};
            {self.block(1, waits)}
            return {self.fill("{u}")};
            }}\n"""
        self.functions[name] = waits
        return text

    def shader(self):
        structs = ""
        for name, members in self.structs.items():
            fields = (
                f"{kind} m{number}{f'[{length}]' if length else ''};"
                for number, (kind, length) in enumerate(members)
            )
            structs += f"struct {name} {{ {' '.join(fields)} }};\n"
        choose = self.random.choice
        layouts = [
            f"{choose(['std140', 'std430', 'scalar'])}, {choose(['row_major', 'column_major'])}"
            for _ in range(2)
        ]
        text = _HEAD.format(
            size=self.size, count=math.prod(self.size), structs=structs, layouts=layouts
        )
        text += self.function("alone", waits=False) + self.function("together", waits=True)

        floats = ["f0", "f1", *(f"{name}.{axis}" for name in ("v0", "v1") for axis in "xyz")]
        results = [
            "u0",
            "u1",
            "i0",
            "i1",
            "b0",
            "b1",
            "hidden",
            *(f"int({f} * 8.0)" for f in floats),
        ]
        results += [f"{name}[{n}]" for name in ("w0", "w1", "table") for n in range(4)]
        saves = [
            f"results[item * {RESULTS_EACH}u + {n}u] = uint({r});" for n, r in enumerate(results)
        ]
        saves += [
            f"rough[item * {ROUGH_EACH}u + {n}u] = {self.fill(choose(_ROUGH), 0)};"
            for n in range(ROUGH_EACH)
        ]
        return f"""{text}void main() {{
            lane = gl_LocalInvocationIndex;
            item = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * N + lane;
            hidden = item;
            uint u0 = words[item & 255u], u1 = words[(item + 99u) & 255u];
            uint table[5] = uint[](u0, 2u, u1, 4u, item);
            int i0 = int(u0 * 77u), i1 = int(u1) >> 20;
            float f0 = float(i0 >> 23) * 0.125, f1 = float(u1 & 31u);
            bool b0 = u0 > u1, b1 = (u0 & 4u) == 0u;
            vec3 v0 = vec3(f0, f1, 1.5), v1 = vec3(-2.0, f1, f0);
            uvec4 w0 = uvec4(u0, u1, item, 7u), w1 = knobs ^ u1;
            {self.block(2, True, 4)}
            {" ".join(saves)}
            if (gl_WorkGroupID.x + gl_WorkGroupID.y == (knobs.y & 3u)) return;
            {self.block(1, True, 2)}
            results[item * {RESULTS_EACH}u + {len(results)}u] = u0 ^ u1 ^ uint(i0) ^ w0.y ^ hidden;
            }}\n"""
