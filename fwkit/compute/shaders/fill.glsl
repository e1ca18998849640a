// Flattens a filled path. Points are in pixels.

// Chords may stray this far because their ends are moved to keep the area: the error
// that remains is a third as large, and cancels along each chord.
const float FILL_TOLERANCE_PIXELS = 0.1;

void fill_cubic(vec2 p0, vec2 p1, vec2 p2, vec2 p3) {
    if (outside_region(min(min(p0.y, p1.y), min(p2.y, p3.y)) - 1.0,
                       max(max(p0.y, p1.y), max(p2.y, p3.y)) + 1.0)) {
        return;
    }
    Cubic curve = make_cubic(p0, p1, p2, p3);
    int steps = max(whole_steps(steps_within(curve, FILL_TOLERANCE_PIXELS)), 2);
    float step_size = 1.0 / float(steps);

    // On average a chord lies step_size^2 / 12 times the acceleration inside the curve.
    // The curve's ends cannot move, so the points between them make up for those too.
    float outward = step_size / (12.0 * float(steps - 1));
    curve.c -= curve.a * (6.0 * outward);
    curve.start -= curve.b * (2.0 * outward);

    vec2 previous = p0;
    for (int i = 1; i <= steps; i++) {
        vec2 next = i == steps ? p3 : point_on(curve, float(i) * step_size);
        add_line(previous, next);
        previous = next;
    }
}
