#version 450

// A dark theme: turns each channel over.

layout(local_size_x = 16) in;
layout(binding = 0, rgba8) uniform image2D picture;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 pixel = imageLoad(picture, at);
    imageStore(picture, at, vec4(1.0 - pixel.rgb, pixel.a));
}
