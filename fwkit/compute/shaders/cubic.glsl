// Cubic Bézier curves. A quadratic is raised to a cubic, so there is one kind of curve.

// Bounds the work for a curve that is magnified far beyond the canvas.
const float MOST_CURVE_STEPS = 1024.0;

// The curve is ((a * t + b) * t + c) * t + start.
struct Cubic {
    vec2 a;
    vec2 b;
    vec2 c;
    vec2 start;
};

Cubic make_cubic(vec2 p0, vec2 p1, vec2 p2, vec2 p3) {
    vec2 c = 3.0 * (p1 - p0);
    vec2 b = 3.0 * (p2 - p1) - c;
    return Cubic(p3 - p0 - c - b, b, c, p0);
}

vec2 point_on(Cubic curve, float t) {
    return ((curve.a * t + curve.b) * t + curve.c) * t + curve.start;
}

vec2 velocity_on(Cubic curve, float t) {
    return (3.0 * curve.a * t + 2.0 * curve.b) * t + curve.c;
}

// How many equal steps keep the chords within `tolerance` of the curve (Wang's formula).
float steps_within(Cubic curve, float tolerance) {
    vec2 at_end = 3.0 * curve.a + curve.b;
    float half_acceleration = sqrt(max(dot(curve.b, curve.b), dot(at_end, at_end)));
    return sqrt(half_acceleration / (4.0 * tolerance));
}

int whole_steps(float steps) {
    return int(min(steps, MOST_CURVE_STEPS)) + 1;
}
