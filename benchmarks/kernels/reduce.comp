#version 450
// The sum of each block of 2048 values: 32 for each invocation, and then a tree.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float partial[64];

void main() {
    uint local = gl_LocalInvocationID.x;
    float sum = 0.0;
    for (uint k = 0; k < 32; k++)
        sum += values[gl_WorkGroupID.x * 2048 + k * 64 + local];
    partial[local] = sum;
    barrier();

    for (uint stride = 32; stride > 0; stride /= 2) {
        if (local < stride)
            partial[local] += partial[local + stride];
        barrier();
    }
    if (local == 0)
        sums[gl_WorkGroupID.x] = partial[0];
}
