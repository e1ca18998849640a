#version 450

// A box blur along rows or columns. An invocation walks one line with a running sum, so a
// pixel costs two reads whatever the radius.

layout(local_size_x = 16) in;

// Either may be an RGB565 or ARGB8888 frame buffer.
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D blurred;

layout(push_constant) uniform Blur {
    int radius;
    int down_columns;
};

void main() {
    ivec2 along = down_columns != 0 ? ivec2(0, 1) : ivec2(1, 0);
    ivec2 start = along.yx * int(gl_GlobalInvocationID.x);
    ivec2 size = imageSize(source);
    int last = size.x * along.x + size.y * along.y - 1;

    vec4 sum = vec4(0.0);
    for (int i = -radius; i < radius; i++) {
        sum += imageLoad(source, start + along * clamp(i, 0, last));
    }
    float share = 1.0 / float(2 * radius + 1);
    for (int i = 0; i <= last; i++) {
        sum += imageLoad(source, start + along * min(i + radius, last));
        imageStore(blurred, start + along * i, sum * share);
        sum -= imageLoad(source, start + along * max(i - radius, 0));
    }
}
