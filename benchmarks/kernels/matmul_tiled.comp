#version 450
// The same product through shared tiles, as it is written for a GPU.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Push { uint size; };

shared float tile_a[16][16], tile_b[16][16];

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    float sum = 0.0;
    for (uint start = 0; start < size; start += 16) {
        tile_a[y][x] = a[row * size + start + x];
        tile_b[y][x] = b[(start + y) * size + column];
        barrier();
        for (uint k = 0; k < 16; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        barrier();
    }
    c[row * size + column] = sum;
}
