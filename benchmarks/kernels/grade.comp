#version 450
// Pixels as floats: saturation and contrast, from one image to another.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D source;
layout(binding = 1, rgba8) writeonly uniform image2D result;
layout(push_constant) uniform Push { float saturation; float contrast; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 pixel = imageLoad(source, at);
    float grey = dot(pixel.rgb, vec3(0.2126, 0.7152, 0.0722));
    vec3 colour = grey + (pixel.rgb - grey) * saturation;
    imageStore(result, at, vec4((colour - 0.5) * contrast + 0.5, pixel.a));
}
