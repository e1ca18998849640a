#version 450
// A 5 x 5 blur through a shared tile. The source has a border of two samples.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Push { uint width; };

const float weights[5] = float[](0.0625, 0.25, 0.375, 0.25, 0.0625);
shared float tile[20][20];

void main() {
    uvec2 local = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 16;
    for (uint y = local.y; y < 20; y += 16)
        for (uint x = local.x; x < 20; x += 16)
            tile[y][x] = source[(corner.y + y) * (width + 4) + corner.x + x];
    barrier();

    float sum = 0.0;
    for (uint y = 0; y < 5; y++)
        for (uint x = 0; x < 5; x++)
            sum += weights[y] * weights[x] * tile[local.y + y][local.x + x];
    result[gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x] = sum;
}
