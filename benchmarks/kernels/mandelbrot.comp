#version 450
// Iterative: the steps that each point takes to escape.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Steps { uint steps[]; };
layout(push_constant) uniform Push { uint width; uint limit; float scale; };

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    vec2 c = vec2(at) * scale - vec2(2.0, 1.125);
    vec2 z = vec2(0.0);
    uint n = 0;
    for (; n < limit && dot(z, z) < 4.0; n++)
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    steps[at.y * width + at.x] = n;
}
