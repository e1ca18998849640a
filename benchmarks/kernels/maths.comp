#version 450
// One maths function, given as -D 'FORMULA=sin(x)', over a buffer.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
    float x = values[gl_GlobalInvocationID.x];
    values[gl_GlobalInvocationID.x] = FORMULA;
}
