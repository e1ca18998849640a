#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const float a = 2.0;
layout(binding = 0) readonly buffer X { float values[]; } x;
layout(binding = 1) buffer Y { float values[]; } y;

void main() {
    uint i = gl_GlobalInvocationID.x;
    y.values[i] = a * x.values[i] + y.values[i];
}
