#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
// Pixels as bytes: one picture added to another, without wrapping.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Light { u8vec4 light[]; };
layout(binding = 1) buffer Frame { u8vec4 frame[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    frame[i] = u8vec4(min(uvec4(frame[i]) + uvec4(light[i]), 255u));
}
