#version 450

// A colour grade, in place: less saturation, then a tint for the shadows and another for the
// highlights.

layout(local_size_x = 16) in;

layout(binding = 0, rgba8) uniform image2D picture;

layout(push_constant) uniform Grade {
    vec3 shadows;
    float saturation;
    vec3 highlights;
};

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 pixel = imageLoad(picture, at);
    float luma = dot(pixel.rgb, vec3(0.2126, 0.7152, 0.0722));
    vec3 colour = mix(vec3(luma), pixel.rgb, saturation);
    imageStore(picture, at, vec4(mix(shadows, highlights, colour), pixel.a));
}
